package doctor

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestRealLogsInEveryForm(t *testing.T) {
	files, err := filepath.Glob("../testdata/cases/doctor/*.log")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			log := string(data)
			findings := Text("log", log)
			if family, _, _ := strings.Cut(filepath.Base(file), "--"); family == "healthy" {
				assert.Empty(t, findings)
			} else {
				require.Len(t, findings, 1)
				assert.EqualValues(t, family, findings[0].ID)
				assert.Equal(t, Error, findings[0].Severity)
			}

			crlf := strings.ReplaceAll(log, "\n", "\r\n")
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
			require.NoError(t, err)
			for _, form := range []string{crlf, utf16, strings.ReplaceAll(log, " ", "\x1b[1;31m \x1b[0m")} {
				assert.Equal(t, findings, Text("log", form))
			}
			for _, f := range findings {
				for i := range f.Evidence {
					f.Evidence[i].Line = min(f.Evidence[i].Line, 1) // only LF counts lines, as for grep
				}
			}
			assert.Equal(t, findings, Text("log", strings.ReplaceAll(log, "\n", "\r")))
		})
	}
}

func TestALogThatIsNotTextIsNotCalledHealthy(t *testing.T) {
	const log = "\nName node is in safe mode.\n"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(log)
		require.NoError(t, err)
		_, err = Log(t.Context(), "client.log", strings.NewReader(wide))
		assert.ErrorContains(t, err, "client.log: it has NUL bytes")
	}
	findings, err := Log(t.Context(), "truncated.log", strings.NewReader("\x00\x00"+log))
	require.NoError(t, err)
	assert.Len(t, findings, 1)
}

func TestAnUnknownQueueIsNamedAsTyped(t *testing.T) {
	assert.Equal(t, "The queue etl. does not exist.", Text("log", "submitted by user ann to unknown queue: etl.")[0].Cause)
}

func TestACarriageReturnInACommandsNameEndsNoLine(t *testing.T) {
	part, rest := cutAtCR([]byte("env: 'python\r': No such file\r50%"))
	assert.Equal(t, []string{"env: 'python\r': No such file", "50%"}, []string{string(part), string(rest)})
}

func TestAMissingMainClassIsOneFinding(t *testing.T) {
	const class = "org.apache.flink.yarn.entrypoint.YarnApplicationClusterEntryPoint"
	findings := Text("log", "Error: Could not find or load main class "+class+"\nCaused by: java.lang.ClassNotFoundException: "+class)
	require.Len(t, findings, 1)
	assert.Equal(t, WindowsSyntax, findings[0].ID)
}

func TestPhrasesThatNeedTheirContext(t *testing.T) {
	const noMaster = "Error: Could not find or load main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster\n"
	for log, want := range map[string]Family{
		noMaster: FrameworkClasspathMissing,
		noMaster + `export CLASSPATH="%PWD%;job.jar/*"`:                                                  WindowsSyntax,
		"WARN util.Shell: Did not find winutils.exe\n" + noMaster:                                        WindowsSyntax,
		"Could not find or load main class org.apache.flink.yarn.entrypoint.YarnJobClusterEntrypoint":    WindowsSyntax,
		"Could not find or load main class org.apache.flink.yarn.Main\nexport CLASSPATH=\"a.jar:b.jar\"": FrameworkClasspathMissing,
		"cluster resource is empty\nException in thread \"main\" Application is killed":                  StuckAccepted,
		"Could not find or load main class com.example.Main":                                             UserCodeMissing,
		"java.lang.NoClassDefFoundError: org/apache/hadoop/conf/Configuration":                           FrameworkClasspathMissing,
		"filesystem hdfs://namenode:8020: java.net.UnknownHostException: namenode":                       WrongEndpoint,
		"java.net.UnknownHostException: nn.invalid":                                                      WrongEndpoint,
		"java.net.UnknownHostException: prod":                                                            HAName,
		"SIMPLE authentication is not enabled.  Available:[TOKEN, KERBEROS]":                             Kerberos,
		"Error: LinkageError occurred\n\tjava.lang.UnsupportedClassVersionError: Main":                   JavaMismatch,
		"Output directory /out already exists\njava.lang.NoSuchMethodError: a.B.c()V":                    JarConflict,
		"subprocess failed with code 143\nis running 9B beyond the 'PHYSICAL' memory limit":              ContainerMemoryKill,
		"waiting for AM container to Register\nRetrying connect to server: 0.0.0.0/0.0.0.0:8030.":        ConfigNotLoaded,
		"Job job_1 completed successfully\nRetrying connect to server: 0.0.0.0/0.0.0.0:10020.":           WrongEndpoint,
		"Unable to parse '/hdp/apps/${hdp.version}/mapreduce.tar.gz#mr' as a URI":                        UnresolvedVariable,
		"packageJobJar: []\nfailed with state FAILED due to: Task failed task_1_0001_m_000000":           StreamingCommandFailed,
	} {
		findings := Text("log", log)
		if assert.True(t, findings.HasError(), log) {
			assert.Equal(t, want, findings[0].ID, log)
		}
	}
}

func TestTroubleThatPassedIsNoError(t *testing.T) {
	const failed, succeeded = "subprocess failed with code 1\n", "Job job_1_0002 completed successfully\n"
	assert.Equal(t, Warning, Text("log", failed+succeeded)[0].Severity)
	assert.True(t, Text("log", failed+succeeded+failed).HasError())
	assert.True(t, Text("log", failed+"Job job_1_0001 failed with state FAILED\n"+succeeded).HasError())
	assert.False(t, Text("log", succeeded+"Connection refused").HasError())
	assert.Empty(t, Text("log", "Queue's AM resource limit exceeded\nApplication report (state: RUNNING)"))
	assert.Empty(t, Text("log", "No job jar file set.\nContainer killed on request. Exit code is 143"))
}

func TestPhraseAnywhereInAnEndlessLine(t *testing.T) {
	for _, offset := range []int{maxPiece - 10, maxPiece, 3*maxPiece + 1} {
		findings := Text("log", "first\n"+strings.Repeat("\x00\xff", offset/2)+"Name node is in safe mode"+strings.Repeat("x", maxPiece))
		require.Len(t, findings, 1)
		assert.Equal(t, 2, findings[0].Evidence[0].Line)
		assert.Less(t, len(findings.String()), 2000)
	}
}

func TestFindingsAreSafeToShowAndPaste(t *testing.T) {
	findings := Text("log", "-Ddb.password=hunter2 \x1b]0;title\a Output directory /a b;$(reboot) already exists")
	require.Len(t, findings, 1)
	assert.NotContains(t, findings.String(), "hunter2")
	assert.NotContains(t, findings.String(), "\x1b")
	assert.Equal(t, []string{`bobbin fs -mv '/a b;$(reboot)' '/a b;$(reboot).old'`}, findings[0].Commands)
}

func FuzzText(f *testing.F) {
	for _, chain := range phrases().chains {
		for _, trigger := range chain {
			f.Add(string(trigger.phrase))
		}
	}
	f.Fuzz(func(t *testing.T, log string) {
		for _, finding := range Text("log", log) {
			require.NotEmpty(t, finding.Cause)
			require.NotEmpty(t, finding.Cure)
			require.NotEmpty(t, finding.Evidence)
		}
	})
}

func BenchmarkLog(b *testing.B) {
	data, err := os.ReadFile("../testdata/cases/doctor/streaming-command-failed--script-raises.log")
	require.NoError(b, err)
	log := strings.NewReader(strings.Repeat(string(data), 1000))
	b.SetBytes(log.Size())
	for b.Loop() {
		_, _ = log.Seek(0, io.SeekStart)
		_, err := Log(b.Context(), "log", log)
		require.NoError(b, err)
	}
}
