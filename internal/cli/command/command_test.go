package command

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGenericOptionsEndAtTheFirstOtherWord(t *testing.T) {
	g, rest, err := ParseGeneric(strings.Fields("-D a=b=c -Dd= -fs hdfs://h:1 --conf=x.xml -files a,b -files c -input in -D late=1"))

	require.NoError(t, err)
	assert.Equal(t, Generic{
		FS: "hdfs://h:1", ConfFiles: []string{"x.xml"}, Files: "a,b", Settings: []Setting{{"a", "b=c"}, {"d", ""}},
	}, g)
	assert.Equal(t, strings.Fields("-input in -D late=1"), rest)
}

func TestBadGenericOptionsAreNamed(t *testing.T) {
	for args, cause := range map[string]string{
		"-D key":            "-D key: expected KEY=VALUE",
		"-D =value":         "expected KEY=VALUE",
		"-fs":               "Missing argument for option: fs",
		"-tokenCacheFile f": "does not support -tokenCacheFile",
	} {
		_, _, err := ParseGeneric(strings.Fields(args))
		assert.ErrorContains(t, err, cause, args)
	}
}

func FuzzParseGeneric(f *testing.F) {
	f.Add("-D a=b -conf=x - -ls")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		if _, rest, err := ParseGeneric(args); err == nil {
			assert.Equal(t, args[len(args)-len(rest):], rest)
		}
	})
}

func TestOwnFlagsAreTakenFromAmongHadoopsOptions(t *testing.T) {
	var got []string
	cmd := HadoopStyle(&cobra.Command{}, func(_ *cobra.Command, args []string) error {
		got = args
		return nil
	})
	on, asJSON := cmd.Flags().String("on", "", ""), cmd.Flags().Bool("json", false, "")
	cmd.SetArgs(strings.Fields("-input in --on local --json -h --other -- --json"))

	require.NoError(t, cmd.Execute())

	assert.Equal(t, strings.Fields("-input in -h --other -- --json"), got)
	assert.Equal(t, "local", *on)
	assert.True(t, *asJSON)
}
