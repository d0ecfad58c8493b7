package yarncmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/logformat"
)

func logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs -applicationId ID | -containerId ID [options]",
		Short: "Print containers' logs, live or aggregated",
		Long: `Print containers' logs: from the nodes while the application runs, and from HDFS afterwards.

  -applicationId ID, -applicationAttemptId ID, -containerId ID
  -am N…                       only the masters of these attempts; -1 is the last, ALL is all
  -nodeAddress HOST:PORT       only this node
  -appOwner USER               needed only once the ResourceManager has forgotten the application
  -log_files NAME…             only these files
  -log_files_pattern REGEX…    only files that match
  -size N                      the first N bytes of each file, or with -N the last
  -size_limit_mb N             stop past this total (10240; -1 for no limit)
  -out DIR                     write DIR/NODE/CONTAINER in place of printing
  -show_container_log_info, -show_application_log_info, -list_nodes
                               list the files, the containers or the nodes`,
		Example: "  bobbin yarn logs -applicationId application_1700000000000_0001 -log_files stderr -size -4096",
	}
	asJSON := cmd.Flags().Bool("json", false, "print a list of the logs, with their contents")
	return command.HadoopStyle(cmd, func(cmd *cobra.Command, args []string) error {
		if err := runLogs(cmd, args, *asJSON); err != nil {
			return &command.Exit{Status: failure, Err: err}
		}
		return nil
	})
}

func runLogs(cmd *cobra.Command, args []string, asJSON bool) error {
	generic, args, err := command.ParseGeneric(args)
	if err != nil {
		return err
	}
	request, err := parseLogsRequest(args)
	if err != nil {
		return err
	}
	site, err := generic.Load()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	p := &logsPrinter{logsRequest: request, out: out, asJSON: asJSON, written: map[string]bool{}}
	err = p.read(cmd.Context(), site)
	if len(p.found) == 0 {
		return cmp.Or(err, fmt.Errorf("Can not find the logs for the application: %s", request.Application))
	}
	return errors.Join(err, p.finish(), out.Flush())
}

type logsPrinter struct {
	*logsRequest
	out     io.Writer
	asJSON  bool
	found   []foundLog
	total   int64
	written map[string]bool // below -out
}

type foundLog struct {
	applogs.Log
	Content *string `json:"content,omitempty"`
}

func (p *logsPrinter) read(ctx context.Context, site *conf.Conf) error {
	masters, err := p.masterContainers(ctx, site)
	if err != nil {
		return err
	}
	p.Want = func(log applogs.Log) bool {
		wanted := p.wants(log) && (p.masters == nil || slices.Contains(masters, log.Container))
		if wanted {
			p.found = append(p.found, foundLog{Log: log})
		}
		return wanted && p.view == viewContents
	}
	return applogs.Read(ctx, site, p.Query, p.print)
}

func (p *logsPrinter) masterContainers(ctx context.Context, site *conf.Conf) (chosen []yarn.ContainerID, err error) {
	if p.masters == nil {
		return nil, nil
	}
	rm, err := yarn.NewClient(site)
	if err != nil {
		return nil, err
	}
	defer rm.Close()
	attempts, err := rm.Attempts(ctx, p.Application)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(attempts, func(a, b yarn.AttemptReport) int { return cmp.Compare(a.ID.Number, b.ID.Number) })
	for _, text := range p.masters {
		number, _ := strconv.Atoi(text)
		if !strings.EqualFold(text, "ALL") && number != -1 && (number < 1 || number > len(attempts)) {
			return nil, fmt.Errorf("-am %s: expected ALL, -1 or a number up to %d, the count of attempts", text, len(attempts))
		}
		for i, attempt := range attempts {
			if number == 0 || number == i+1 || number == -1 && i+1 == len(attempts) {
				chosen = append(chosen, attempt.MasterContainer)
			}
		}
	}
	return chosen, nil
}

func (p *logsPrinter) print(log applogs.Log, content io.Reader) error {
	if p.noContent {
		content = strings.NewReader("")
	}
	_, length := logformat.Part(log.Size, cmp.Or(p.Bytes, log.Size))
	if p.total += length; p.sizeLimit >= 0 && p.total > p.sizeLimit {
		return fmt.Errorf("The total log size is too large.The log size limit is %dMB. Choose with -log_files or -size, or pass -size_limit_mb -1", p.sizeLimit>>20)
	}
	switch {
	case p.outDir != "":
		return p.save(log, content)
	case p.asJSON:
		data, err := io.ReadAll(content)
		p.found[len(p.found)-1].Content = new(string(data))
		return err
	}
	return printFramed(p.out, log, content)
}

func printFramed(out io.Writer, log applogs.Log, content io.Reader) error {
	err := logformat.Frame{
		Container: log.Container.String(), Node: log.Node, Name: log.Name, Size: log.Size,
		Modified: log.Modified.Local().Format(logformat.TimeLayout), Aggregated: log.Aggregated, Running: log.Running,
	}.Print(out, content)
	if err == nil && !log.Aggregated {
		_, err = fmt.Fprintln(out)
	}
	return err
}

// save gathers a container's logs in one file.
func (p *logsPrinter) save(log applogs.Log, content io.Reader) error {
	name := filepath.Join(logformat.FileName(log.Node), log.Container.String())
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the node %q cannot be a folder's name", log.Node)
	}
	name, mode := filepath.Join(p.outDir, name), os.O_APPEND
	if !p.written[name] {
		p.written[name], mode = true, os.O_CREATE|os.O_TRUNC
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|mode, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(printFramed(file, log, content), file.Close())
}

// finish prints what needs all the logs to be known.
func (p *logsPrinter) finish() error {
	if p.asJSON {
		return command.PrintJSON(p.out, p.found)
	}
	if p.view == viewContainers && !slices.ContainsFunc(p.found, func(log foundLog) bool { return log.Running }) {
		fmt.Fprintln(p.out, "Application State: Completed.")
	} else if p.view == viewContainers {
		fmt.Fprintln(p.out, "Application State: Running.")
	}
	var last applogs.Log
	for _, log := range p.found {
		title := fmt.Sprintf("Container: %s on %s", log.Container, log.Node)
		switch {
		case p.view == viewNodes && log.Node != last.Node:
			fmt.Fprintln(p.out, log.Node)
		case p.view == viewContainers && log.Container != last.Container:
			fmt.Fprintln(p.out, title)
		case p.view == viewFiles:
			p.printFileRow(title, log.Log, log.Container != last.Container)
		}
		last = log.Log
	}
	if p.view == viewNodes {
		fmt.Fprintln(p.out)
	}
	return nil
}

func (p *logsPrinter) printFileRow(title string, log applogs.Log, isFirst bool) {
	const row = "%30v\t%30v\t%30v\t%30v\n"
	if rule := strings.Repeat("=", len(title)); isFirst {
		fmt.Fprintf(p.out, "%s\n%s\n"+row+"%[2]s%[2]s\n", title, rule, "LogFile", "LogLength", "LastModificationTime", "LogAggregationType")
	}
	kind := "LOCAL"
	if log.Aggregated {
		kind = "AGGREGATED"
	}
	fmt.Fprintf(p.out, row, log.Name, log.Size, log.Modified.Local().Format(logformat.TimeLayout), kind)
}
