package inspect_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func ExampleDiff() {
	works := inspect.Report{Settings: map[string]string{"mapreduce.job.queuename": "etl", "mapreduce.job.reduces": "2"}}
	fails := inspect.Report{Settings: map[string]string{"mapreduce.job.reduces": "2"}}
	fmt.Println(inspect.Diff(works, fails))
	// Output: [{setting mapreduce.job.queuename etl (absent)}]
}

func TestSecretsAreMaskedWhereverTheyWent(t *testing.T) {
	sent := &yarn.Submission{Master: yarn.LaunchContext{
		Commands: []string{"run", "--password", "hunter1", "-Ddb.password=hunter2"}, Environment: map[string]string{"DB_PASS": "hunter3", "URL": "x/hunter3"},
	}}
	r := inspect.Report{
		Submission: sent, Refusal: "cannot run -Ddb.password=hunter2", Application: &yarn.ApplicationReport{Diagnostics: "cannot log in with hunter3"},
		Launch: &inspect.Launch{Script: `export DB_PASS="hunter3"`, Command: []string{"run", "hunter3"}},
	}
	r.AddJob(map[string][]byte{"job.xml": []byte(`<configuration><property><name>fs.s3a.secret.key</name><value>hunter4</value></property>
		<property><name>mapreduce.job.maps</name><value>2</value></property></configuration>`)})
	r.Mask(conf.New())
	shown, err := json.Marshal(r)
	require.NoError(t, err)
	assert.NotContains(t, string(shown), "hunter")
	assert.Equal(t, map[string]string{"fs.s3a.secret.key": conf.Redacted}, r.Settings, "a default is no setting")
	assert.Equal(t, "hunter3", sent.Master.Environment["DB_PASS"], "the original stays")
}

func TestTheWorkingFolderIsNoSecret(t *testing.T) {
	r := inspect.Report{Launch: &inspect.Launch{Environment: map[string]string{"PWD": "/work", "DB_PWD": "hunter1", "pwd": "hunter2"}}}
	r.Mask(conf.New())
	assert.Equal(t, map[string]string{"PWD": "/work", "DB_PWD": conf.Redacted, "pwd": conf.Redacted}, r.Launch.Environment)
}
