package faultcmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
)

func run(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	cmd := Command()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestAddListClear(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	dir, err := c.ConfDir()
	require.NoError(t, err)
	t.Setenv("BOBBIN_URL", "")
	t.Setenv("HADOOP_CONF_DIR", dir)

	for _, spec := range []string{"times=1,op=create,drop-reply", "safe-mode"} {
		_, err = run(t, "add", spec)
		require.NoError(t, err)
	}
	_, err = run(t, "add", "node-lost,node=3")
	assert.ErrorContains(t, err, "there is no node 3")

	listed, err := run(t, "list", "--json")
	require.NoError(t, err)
	assert.JSONEq(t, `{"faults": [{"spec": "op=create,drop-reply,times=1", "fired": 0}, {"spec": "safe-mode", "fired": 1}]}`, listed)

	t.Setenv("BOBBIN_URL", c.URL())
	_, err = run(t, "clear")
	require.NoError(t, err)
	assert.Empty(t, c.Faults())
}
