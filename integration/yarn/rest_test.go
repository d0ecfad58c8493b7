//go:build hadoop

package yarn

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

const (
	api    = "/ws/v1/cluster"
	asJSON = "application/json"
	asXML  = "application/xml"
)

type answer struct {
	*http.Response
	body string
}

// request follows no redirect.
func (d *driver) request(method, path, format, body string) answer {
	request := must(http.NewRequestWithContext(d.t.Context(), method, d.URL()+path, strings.NewReader(body)))(d)
	if format != "" {
		request.Header.Set("Accept", format)
		request.Header.Set("Content-Type", format)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(d.t, err)
	defer response.Body.Close()
	return answer{response, string(must(io.ReadAll(response.Body))(d))}
}

func (d *driver) sayAnswer(method, path, format, body string) {
	got := d.request(method, api+path, format, body)
	d.say(method, path, got.StatusCode, got.Header.Get("Location"), got.body)
}

func TestRESTErrorsAreAlike(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		id := d.newID().String()
		for _, path := range []string{
			"/apps/" + id, "/apps/" + id + "/state", "/apps/nonsense", "/apps/application_1_x", "/apps?states=BOGUS", "/apps?limit=0", "/apps?limit=x",
			"/apps?queue=nowhere", "/apps?startedTimeBegin=-1", "/appstatistics?applicationTypes=a,b", "/nodes?states=x", "/nodes/x", "/nodes/x:1",
		} {
			d.sayAnswer("GET", path, asJSON, "")
		}
		d.sayAnswer("GET", "/apps/nonsense", asXML, "") // Hadoop fails to write a 404 as XML
		d.sayAnswer("PUT", "/apps/"+id+"/state", asJSON, `{"state":"KILLED"}`)
		for _, body := range []string{
			`{}`, `{"application-id":"x"}`, `{"application-id":"` + id + `","resource":{"memory":9000,"vCores":1}}`,
			`{"application-id":"` + id + `","resource":{"memory":1,"vCores":9}}`, `{"application-id":"` + id + `","queue":""}`,
			`{"application-id":"` + id + `","queue":"nowhere","resource":{"memory":1,"vCores":1}}`,
		} {
			d.sayAnswer("POST", "/apps", asJSON, body)
		}
		d.sayReport(d.awaitEnd(must(yarn.ParseApplicationID(id))(d)))
		broken := d.request("POST", api+"/apps", asJSON, `{"a":x}`)
		d.say(broken.StatusCode, regexp.MustCompile(`"exception":"\w+"|JsonParseException`).FindAllString(broken.body, -1))
	}, "app with id: application_ID not found", "Invalid ApplicationId prefix: nonsense", "Invalid ApplicationId: application_1_x",
		"Invalid application-state BOGUS", "Could not parse application id", "Requested more memory than configured max",
		"/apps 202", "to unknown queue: nowhere", `400 ["exception":"WebApplicationException" JsonParseException]`)
}

func TestRESTChangesAreAlike(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		id := d.newID()
		app := "/apps/" + id.String()
		d.sayAnswer("POST", "/apps?user.name=ann", asXML, `<application-submission-context><application-id>`+id.String()+`</application-id>
			<unmanaged-AM>true</unmanaged-AM><application-tags><tag>Nightly</tag></application-tags></application-submission-context>`)
		d.sayReport(d.awaitPhrase(id, launched))
		d.sayAnswer("PUT", app+"/priority", asJSON, `{"priority":8}`)
		d.sayAnswer("PUT", app+"/queue", asJSON, `{"queue":"default"}`)
		d.sayAnswer("PUT", app+"/state", asJSON, `{"state":"RUNNING"}`)
		d.say(d.request("PUT", api+app+"/timeout", asJSON, `{"timeout":{"type":"LIFETIME","expiryTime":"2099-01-01T00:00:00.000+0000"}}`).StatusCode)
		d.say(d.request("PUT", api+app+"/state", asXML, `<appstate><state>KILLED</state></appstate>`).StatusCode)
		d.sayReport(d.awaitEnd(id))
		d.sayAnswer("PUT", app+"/state", asJSON, `{"state":"KILLED"}`)
	}, "ann root.default -1 [nightly]", "was killed by user dr.who")
}

func TestAShellCommandFromCurlEndsAlike(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		curl := func(path string, args ...string) string {
			return d.Run(t, "curl", append([]string{"-sSf", "--noproxy", "*", "-X", "POST", d.URL() + api + path}, args...)...).MustSucceed(t).Stdout
		}
		var issued struct {
			ID yarn.ApplicationID `json:"application-id"`
		}
		require.NoError(t, json.Unmarshal([]byte(curl("/apps/new-application")), &issued))
		curl("/apps", "-H", "Content-Type: application/json", "-d", `{"application-id":"`+issued.ID.String()+`","application-name":"hello",
			"max-app-attempts":1,"resource":{"memory":256,"vCores":1},"am-container-spec":{
			"environment":{"entry":[{"key":"WHO","value":"world"}]},"commands":{"command":"echo hello $WHO 1><LOG_DIR>/stderr; exit 7"}}}`)
		d.sayReport(d.awaitEnd(issued.ID))
		inspected := d.Run(t, "bobbin", "inspect", issued.ID.String()).MustSucceed(t).Stdout
		d.say(regexp.MustCompile(`FAILED HERE|export WHO="world"`).FindAllString(inspected, -1))
	}, "FAILED FAILED attempt 1 hello", "exitCode: 7", "hello world", `[FAILED HERE export WHO="world"]`)
}

// The emulator leaves out fields that it would have to make up, such as measured load.
func TestRESTDocumentsHaveHadoopsShape(t *testing.T) {
	t.Parallel()
	p := usual(t)
	want, got := shapes(t, p.hadoop), shapes(t, p.emulator)
	for field := range got {
		assert.True(t, want[field], "only the emulator has %s", field)
	}
	complete := regexp.MustCompile(`^\S+ (/info|/apps/\S+) `)
	for field := range want {
		if complete.MatchString(field) && !strings.Contains(field, "resourceInfo") && !strings.Contains(field, "appNodeLabelExpression") {
			assert.True(t, got[field], "only Hadoop has %s", field)
		}
	}
}

// shapes lists the fields of each document, in JSON with their types.
func shapes(t *testing.T, c *clusters.Cluster) map[string]bool {
	d := newDriver(t, c, conf.User())
	report := d.awaitPhrase(must(d.submit(func(s *yarnpb.Submission) { s.Tags = []string{"shapes"} }))(d), launched)
	container := yarn.ContainerID{Attempt: report.Attempt, Number: 1}
	ids := strings.NewReplacer("APP", report.ID.String(), "ATTEMPT", report.Attempt.String(), "CONTAINER", container.String(),
		"NODE", must(d.rm.Nodes(t.Context()))(d)[0].ID)
	fields := map[string]bool{}
	for _, path := range strings.Fields(`/ /info /userinfo /metrics /scheduler /nodes /nodes/NODE /nodes?states=LOST /appstatistics /get-node-labels
		/queues/default/access?user=ann /apps?applicationTags=shapes&states=accepted /apps?states=NEW_SAVING&name=none /apps/APP /apps/APP/state
		/apps/APP/queue /apps/APP/priority /apps/APP/timeouts /apps/APP/timeouts/LIFETIME /apps/APP/appattempts /apps/APP/appattempts/ATTEMPT
		/apps/APP/appattempts/ATTEMPT/containers /apps/APP/appattempts/ATTEMPT/containers/CONTAINER`) {
		var document any
		require.NoError(t, json.Unmarshal([]byte(d.request("GET", api+ids.Replace(path), asJSON, "").body), &document), path)
		jsonShape(fields, "JSON "+path+" ", document)
		var root element
		require.NoError(t, xml.Unmarshal([]byte(d.request("GET", api+ids.Replace(path), asXML, "").body), &root), path)
		root.shape(fields, "XML "+path+" ")
	}
	return fields
}

func jsonShape(fields map[string]bool, path string, value any) {
	fields[fmt.Sprintf("%s %T", path, value)] = true
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			jsonShape(fields, path+"."+name, child)
		}
	case []any:
		for _, item := range value {
			jsonShape(fields, path+"[]", item)
		}
	}
}

type element struct {
	XMLName  xml.Name
	Children []element `xml:",any"`
}

func (e element) shape(fields map[string]bool, path string) {
	path += "/" + e.XMLName.Local
	fields[path] = true
	for _, child := range e.Children {
		child.shape(fields, path)
	}
}
