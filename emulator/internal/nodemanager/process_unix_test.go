//go:build unix

package nodemanager

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/logformat"
	"github.com/bobbin/bobbin/internal/posixtest"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

func shell(command string) yarn.LaunchContext { return yarn.LaunchContext{Commands: []string{command}} }

func TestContainerGetsOnlyTheWhitelist(t *testing.T) {
	t.Setenv("LANG", "C")
	t.Setenv("SECRET_KEY", "secret")
	b, context := newBench(t, nil), shell("env ><LOG_DIR>/stdout")
	context.Environment = map[string]string{"A": "{{B}}<CPS>a", "B": "$CONTAINER_ID"}
	assert.Equal(t, outcome{}, b.run(context))
	assert.Contains(t, b.log("stdout"), "LANG=C\n")
	assert.Contains(t, b.log("stdout"), "A=container_1_0001_01_000001:a\n")
	assert.NotContains(t, b.log("stdout"), "SECRET_KEY")
}

func TestARealJVMGetsNoClassPathEntryOfTheClient(t *testing.T) {
	java := filepath.Join(t.TempDir(), "java")
	require.NoError(t, os.WriteFile(java, []byte("#!/bin/sh\necho \"$CLASSPATH\"\n"), 0o700))
	unshipped := t.TempDir()
	for _, shared := range []bool{false, true} {
		b, context := newBench(t, nil), shell(java+" jdk.Main ><LOG_DIR>/stdout")
		b.env.SharedDisk = shared
		context.Environment = map[string]string{"CLASSPATH": unshipped + ":$PWD:$HADOOP_CONF_DIR/:$LOCAL_DIRS:lib/*:" + unshipped + "/*"}
		require.Equal(t, outcome{}, b.run(context))
		if shared {
			assert.Contains(t, b.log("stdout"), unshipped)
		} else {
			assert.Regexp(t, `^[^:]*_000001:[^:]*/conf/:[^:]*/application_1_0001:lib/\*\n$`, b.log("stdout"))
		}
	}
}

func TestExitCodes(t *testing.T) {
	b := newBench(t, nil)
	ended := b.run(shell("no-such-command"))
	assert.Equal(t, 127, ended.exitStatus)
	assert.Regexp(t, `(?s)Exception from container-launch.\nContainer id: container_1_0001_01_000001\nExit code: 127\n\n.*command not found`, ended.diagnostics)
	assert.Equal(t, 137, b.run(shell(`kill -9 \$\$`)).exitStatus)
}

func TestStopEndsWhatIgnoresTheRequest(t *testing.T) {
	b := newBench(t, map[string]string{"yarn.nodemanager.sleep-delay-before-sigkill.ms": "1"})
	ready := posixtest.NewPipe(t)
	id := b.begin(shell("trap '' TERM; echo >" + ready.Name + "; sleep 100"))
	ready.Await()
	assert.Contains(t, b.get("/ws/v1/node/containers").Body.String(), `"state":"RUNNING"`)
	assert.Contains(t, b.get("/ws/v1/node/containers/"+id.String()+"/logs/prelaunch.out?size=-10").Body.String(),
		"LogContents:\ncontainer\nEnd of LogType:prelaunch.out.This log file belongs to a running container")
	assert.True(t, b.Stop(id, yarn.ExitKilledByResourceManager, "enough"))
	ended := b.await()
	assert.Equal(t, yarn.ExitKilledByResourceManager, ended.exitStatus)
	assert.Regexp(t, `(?s)enough\n.*Exit code is 137`, ended.diagnostics)
	assert.False(t, b.Stop(id, 0, ""))
}

func TestNoNameOrLogReachesOutside(t *testing.T) {
	b, private := newBench(t, nil), textFile(t, "private")
	b.run(shell("ln -s " + private + " <LOG_DIR>/link"))
	for _, name := range []string{"link", "..", "..%2F..%2Fin-use"} {
		assert.Equal(t, http.StatusNotFound, b.get("/ws/v1/node/containers/container_1_0001_01_000001/logs/"+name).Code, name)
	}
	folder := resourceAt(t, filepath.Dir(private), yarn.File)
	assert.Contains(t, b.run(master(map[string]yarn.LocalResource{"a": folder, "a/b": folder})).diagnostics, "cannot link the resource a/b")
	folder.Visibility = yarn.Public
	require.NoError(t, os.Chmod(folder.URL.Path, 0o700))
	assert.Contains(t, b.run(master(map[string]yarn.LocalResource{"a": folder})).diagnostics, "is not publicly accessible")
}

func TestLogsAreAggregated(t *testing.T) {
	root := t.TempDir()
	b := newBench(t, map[string]string{"yarn.log-aggregation-enable": "true", "yarn.nodemanager.remote-app-log-dir": root})
	b.run(shell("echo hello ><LOG_DIR>/stdout"))
	b.ApplicationEnded(testApplication())
	require.NoError(t, <-b.aggregated)
	file, err := os.Open(filepath.Join(root, "Ann Lee/bucket-logs-tfile/0001/application_1_0001/localhost_8041"))
	require.NoError(t, err)
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	require.NoError(t, err)
	logs := map[string]string{}
	require.NoError(t, logformat.Scan(file, size, func(container string, log logformat.Log) error {
		content, err := io.ReadAll(log.Content)
		logs[container+"/"+log.Name] = string(content)
		return err
	}))
	assert.Equal(t, "hello\n", logs["container_1_0001_01_000001/stdout"])
}

func TestMasterStartsOnlyWhatItWasGranted(t *testing.T) {
	b := newBench(t, nil)
	id := b.nextID()
	start := func(secret token.Secret, attempt yarn.AttemptID, lifetime int64, services ...*yarnpb.BytesEntry) (string, error) {
		grant, err := proto.Marshal(&yarnpb.ContainerTokenID{
			Id: yarnwire.ContainerID(id), Node: new("localhost:8041"), User: new("ann"), Expires: new(b.env.Clock.Now().UnixMilli() + lifetime),
		})
		require.NoError(t, err)
		response, err := b.startContainers(t.Context(), &ipc.Call{User: attempt.String()}, &yarnpb.StartContainersRequest{
			Containers: []*yarnpb.StartContainer{{
				Token:  secret.Issue(yarnwire.ContainerTokenKind, grant).Proto(),
				Launch: &yarnpb.LaunchContext{Commands: []string{"exit 5"}, ServiceData: services},
			}},
		})
		if len(response.GetFailed()) > 0 {
			return response.GetFailed()[0].GetException().GetTrace(), err
		}
		return "", err
	}
	refusal := func(trace string, err error) string {
		require.NoError(t, err)
		return trace
	}
	const minute = 60_000
	_, err := start(token.NewSecret(), id.Attempt, minute)
	assert.True(t, exception.InvalidToken.Matches(err), err)
	assert.Contains(t, refusal(start(b.secret, yarn.AttemptID{}, minute)), "was used for starting container")
	assert.Contains(t, refusal(start(b.secret, id.Attempt, -minute)), "This token is expired")
	assert.Contains(t, refusal(start(b.secret, id.Attempt, minute, &yarnpb.BytesEntry{Key: new("mapreduce_shuffle")})),
		"InvalidAuxServiceException: The auxService:mapreduce_shuffle does not exist")
	assert.Empty(t, refusal(start(b.secret, id.Attempt, minute)))
	assert.Equal(t, 5, b.await().exitStatus)
	assert.Contains(t, refusal(start(b.secret, id.Attempt, minute)), "Attempt to relaunch the same container")
}
