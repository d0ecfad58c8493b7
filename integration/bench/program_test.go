//go:build hadoop

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// program is a process that does its work once for each line it is sent, and answers "took NANOSECONDS".
type program struct {
	cmd     *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Scanner
	log     string
}

func startProgram(b *testing.B, cmd *exec.Cmd) *program {
	cmd.Dir = b.TempDir()
	log, err := os.Create(filepath.Join(cmd.Dir, "log"))
	require.NoError(b, err)
	defer log.Close()
	cmd.Stderr = log
	asks, err := cmd.StdinPipe()
	require.NoError(b, err)
	answers, err := cmd.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	return &program{cmd: cmd, asks: asks, answers: bufio.NewScanner(answers), log: log.Name()}
}

// compile builds a Java program of testdata, and returns the setting that puts it on the stock client's class path.
func compile(b *testing.B, class string) string {
	classes := b.TempDir()
	jars := os.ExpandEnv("$HADOOP_HOME/share/hadoop/test/*:$HADOOP_HOME/share/hadoop/tools/lib/*")
	hadoop := strings.TrimSpace(clusters.Run(b, clusters.Command(b, "hadoop", "classpath")).MustSucceed(b).Stdout)
	clusters.Run(b, clusters.Command(b, "javac", "-proc:none", "-d", classes, "-cp", hadoop+":"+jars, "testdata/"+class+".java")).MustSucceed(b)
	return "HADOOP_CLASSPATH=" + classes + ":" + jars
}

func (p *program) once(b *testing.B) (took time.Duration) {
	_, err := io.WriteString(p.asks, "\n")
	require.NoError(b, err)
	for p.answers.Scan() {
		if _, err := fmt.Sscanf(p.answers.Text(), "took %d", &took); err == nil {
			return took
		}
	}
	log, _ := os.ReadFile(p.log)
	b.Fatalf("%s ended:\n%s", p.cmd, log[max(0, len(log)-4000):])
	return 0
}

func (p *program) residentMB(b *testing.B) float64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid))
	require.NoError(b, err)
	var mapped, resident int
	_, err = fmt.Sscan(string(statm), &mapped, &resident)
	require.NoError(b, err)
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

func (p *program) stop(b *testing.B) {
	require.NoError(b, p.asks.Close())
	require.NoError(b, p.cmd.Wait())
}
