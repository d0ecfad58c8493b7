package yarncmd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/logformat"
)

// logsView is what `yarn logs` shows of the logs that it finds.
type logsView string

const (
	viewContents   logsView = ""
	viewFiles      logsView = "show_container_log_info"
	viewContainers logsView = "show_application_log_info"
	viewNodes      logsView = "list_nodes"
)

// logsRequest is a command line of `yarn logs`.
type logsRequest struct {
	applogs.Query
	attempt   yarn.AttemptID
	container yarn.ContainerID
	node      string
	masters   []string // the values of -am
	names     []*regexp.Regexp
	view      logsView
	outDir    string
	sizeLimit int64 // in bytes; negative for none
	noContent bool
}

// splitLogsOptions gives each option the words up to the next. A negative number is a value.
func splitLogsOptions(args []string) (options [][]string, err error) {
	for _, arg := range args {
		if len(arg) > 1 && arg[0] == '-' && (arg[1] < '0' || arg[1] > '9') {
			options = append(options, strings.SplitN(strings.TrimLeft(arg, "-"), "=", 2))
		} else if len(options) > 0 {
			options[len(options)-1] = append(options[len(options)-1], arg)
		} else {
			return nil, fmt.Errorf("unexpected %q: name the application with -applicationId", arg)
		}
	}
	return options, nil
}

func parseLogsRequest(args []string) (*logsRequest, error) {
	options, err := splitLogsOptions(args)
	if err != nil {
		return nil, err
	}
	r := &logsRequest{sizeLimit: 10240 << 20}
	for _, option := range options {
		if err := r.take(option[0], option[1:]); err != nil {
			return nil, fmt.Errorf("-%s: %w", option[0], err)
		}
	}
	return r, r.settleIDs()
}

func (r *logsRequest) take(name string, values []string) error {
	list := strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' })
	switch view := logsView(name); {
	case view == viewFiles || view == viewContainers || view == viewNodes:
		if r.view != viewContents || len(values) > 0 {
			return errors.New("takes no value, and only one kind of listing can be asked for")
		}
		r.view = view
	case len(values) == 0:
		return errors.New("is no option of yarn logs, or lacks its value")
	case name == "am":
		r.masters = append(r.masters, list...)
	case name == "log_files" || name == "logFiles" || name == "log_files_pattern":
		return r.takeNames(list, name == "log_files_pattern")
	case len(values) > 1:
		return fmt.Errorf("takes one value, not %q", values)
	default:
		return r.takeValue(name, values[0])
	}
	return nil
}

func (r *logsRequest) takeValue(name, value string) (err error) {
	switch name {
	case "applicationId":
		r.Application, err = yarn.ParseApplicationID(value)
	case "applicationAttemptId":
		r.attempt, err = yarn.ParseAttemptID(value)
	case "containerId":
		r.container, err = yarn.ParseContainerID(value)
	case "nodeAddress":
		r.node = value
	case "appOwner":
		r.Owner = value
	case "out":
		r.outDir = value
	case "size":
		r.Bytes, err = strconv.ParseInt(value, 10, 64)
		r.noContent = r.Bytes == 0
	case "size_limit_mb":
		r.sizeLimit, err = strconv.ParseInt(value, 10, 40)
		r.sizeLimit <<= 20
	case "client_max_retries", "client_retry_interval_ms": // bobbin fails at once
		_, err = strconv.Atoi(value)
	default:
		err = errors.New("is no option of bobbin's yarn logs")
	}
	return err
}

func (r *logsRequest) takeNames(names []string, arePatterns bool) error {
	for _, name := range names {
		switch {
		case name == "ALL" || name == "*":
			name = ""
		case !arePatterns:
			name = "^" + regexp.QuoteMeta(name) + "$"
		}
		pattern, err := regexp.Compile(name)
		if err != nil {
			return err
		}
		r.names = append(r.names, pattern)
	}
	return nil
}

// settleIDs takes the wider ids from the narrower ones, which must agree.
func (r *logsRequest) settleIDs() error {
	if r.container != (yarn.ContainerID{}) {
		if r.attempt != (yarn.AttemptID{}) && r.attempt != r.container.Attempt {
			return fmt.Errorf("The AppAttempt:%s does not have the container:%s", r.attempt, r.container)
		}
		r.attempt = r.container.Attempt
	}
	switch none := (yarn.ApplicationID{}); {
	case r.attempt.Application == none && r.Application == none:
		return errors.New("None of applicationId, appAttemptId and containerId is available,  one of them must be specified.")
	case r.Application == none:
		r.Application = r.attempt.Application
	case r.attempt.Application != none && r.attempt.Application != r.Application:
		return fmt.Errorf("The Application:%s does not have the AppAttempt:%s", r.Application, r.attempt)
	}
	return nil
}

func (r *logsRequest) wants(log applogs.Log) bool {
	return (r.attempt == yarn.AttemptID{} || log.Container.Attempt == r.attempt) &&
		(r.container == yarn.ContainerID{} || log.Container == r.container) &&
		strings.Contains(logformat.FileName(log.Node), logformat.FileName(r.node)) &&
		(len(r.names) == 0 || slices.ContainsFunc(r.names, func(name *regexp.Regexp) bool { return name.MatchString(log.Name) }))
}
