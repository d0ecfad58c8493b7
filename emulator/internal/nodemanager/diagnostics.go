package nodemanager

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/internal/logformat"
)

// The exit codes of SIGTERM and SIGKILL.
const (
	exitTerminated = 143
	exitKilled     = 137
)

func (c *container) note(text string) {
	stamp := c.node.env.Clock.Now().Format("[2006-01-02 15:04:05.000]")
	c.node.mu.Lock()
	defer c.node.mu.Unlock()
	c.diagnostics.WriteString(stamp + text)
}

// noteFailure gives the tails twice, as Hadoop does.
func (c *container) noteFailure(ended exit) {
	c.note(fmt.Sprintf("Exception from container-launch.\nContainer id: %s\nExit code: %d\n\n", c.ID, ended.code))
	report := fmt.Sprintf("Container exited with a non-zero exit code %d. Error file: %s.\n%s%s\n",
		ended.code, launch.PrelaunchErr, c.tail(launch.PrelaunchErr), c.stderrReport())
	c.note(report)
	c.note(report)
	if ended.hint != "" {
		c.note("bobbin: " + ended.hint + "\n")
	}
}

// stderrReport shows the newest log that has stderr in its name.
func (c *container) stderrReport() string {
	logs := slices.DeleteFunc(c.logs(), func(log fs.FileInfo) bool {
		return !strings.Contains(log.Name(), "stderr") && !strings.Contains(log.Name(), "STDERR")
	})
	if len(logs) == 0 {
		return ""
	}
	newest := slices.MaxFunc(logs, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	report := c.tail(newest.Name()) + "\n"
	if strings.Contains(report, "Error: Could not find or load main class org.apache.hadoop.mapreduce") {
		report += mapredHomeAdvice()
	}
	if len(logs) == 1 {
		return report
	}
	return "Error files: " + strings.Join(logNames(logs), ", ") + ".\n" + report
}

func (c *container) tail(name string) string {
	limit := c.node.settings.tailSize
	var end []byte
	if file, info, err := c.openLog(name); err == nil {
		defer file.Close()
		offset, length := logformat.Part(info.Size(), -limit)
		end, _ = io.ReadAll(io.NewSectionReader(file, offset, length))
	}
	return fmt.Sprintf("Last %d bytes of %s :\n%s", limit, name, strings.ToValidUTF8(string(end), "\uFFFD"))
}

func mapredHomeAdvice() string {
	advice := "Please check whether your <HADOOP_HOME>/etc/hadoop/mapred-site.xml contains the below configuration:\n"
	for _, key := range []string{"yarn.app.mapreduce.am.env", "mapreduce.map.env", "mapreduce.reduce.env"} {
		advice += "<property>\n  <name>" + key + "</name>\n" +
			"  <value>HADOOP_MAPRED_HOME=${full path of your hadoop distribution directory}</value>\n</property>\n"
	}
	return advice
}
