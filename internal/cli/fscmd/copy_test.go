package fscmd

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
)

// runOn runs a command line on a file system, and gives all that it printed.
func runOn(t *testing.T, fileSystem, line string) (string, error) {
	var printed bytes.Buffer
	cmd := Command()
	cmd.SetArgs(append([]string{"-fs", fileSystem}, strings.Fields(line)...))
	cmd.SetOut(&printed)
	cmd.SetErr(&printed)
	cmd.SilenceUsage = true
	err := cmd.ExecuteContext(t.Context())
	return printed.String(), err
}

func mustRunOn(t *testing.T, fileSystem, line string) string {
	printed, err := runOn(t, fileSystem, line)
	require.NoError(t, err, printed)
	return printed
}

// workWith makes a working folder with private files, each of which holds its name.
func workWith(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(name), 0o600))
	}
}

const localDisk = "file:///"

func TestACopyOntoItselfChangesNothing(t *testing.T) {
	workWith(t, "a")
	before := mustRunOn(t, localDisk, "-stat %a,%b a")
	mustRunOn(t, localDisk, "-cp -f a a")
	assert.Equal(t, before, mustRunOn(t, localDisk, "-stat %a,%b a"))
}

func TestTheTemporaryFileIsNeverASource(t *testing.T) {
	for _, verb := range []string{"-put", "-cp", "-getmerge", "-moveFromLocal"} {
		workWith(t, "a._COPYING_")
		mustRunOn(t, localDisk, verb+" a._COPYING_ a")
		assert.Equal(t, "a._COPYING_", mustRunOn(t, localDisk, "-cat a"), verb)
	}
}

func TestADirectCopyBetweenTwoNamesOfOneFileKeepsIt(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{}).Conf()
	hdfs := site.Get("fs.defaultFS")
	workWith(t, "a")
	mustRunOn(t, hdfs, "-put a /a")
	mustRunOn(t, hdfs, "-cp -f -d webhdfs://"+site.Get("dfs.namenode.http-address")+"/a /a")
	assert.Equal(t, "a", mustRunOn(t, hdfs, "-cat /a"))
}

func TestAMoveDoesNotPutOneSourceOverAnother(t *testing.T) {
	workWith(t, "a/x", "b/x", "to/other")
	printed, err := runOn(t, localDisk, "-moveFromLocal -f a/x b/x to")
	require.Error(t, err)
	assert.Contains(t, printed, "`to/x': File exists")
	assert.Equal(t, "a/xb/x", mustRunOn(t, localDisk, "-cat to/x b/x"))
}
