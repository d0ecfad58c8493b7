package rest_test

import (
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator/internal/rest"
)

func serve(handler rest.Handler, format, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("Accept", format)
	request.Header.Set("Content-Type", format)
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func TestStyles(t *testing.T) {
	body := rest.Fields(rest.TypeField, "leaf", "name", "<a&b>", "share", 1.0, "none", nil, "empty", []string{}, "item", []rest.Object{rest.Fields("n", 1)})
	in := func(style rest.Style, format string) string {
		return serve(func(*http.Request) (rest.Reply, error) { return rest.Reply{Root: "q", Style: style, Body: body}, nil }, format, "").Body.String()
	}
	const bare = `{"type":"leaf","name":"<a&b>","share":1.0,"item":[{"n":1}]}`
	assert.JSONEq(t, `{"q":`+bare+`}`, in(rest.Wrapped, "*/*"))
	assert.JSONEq(t, bare, in(rest.Bare, "application/json, application/xml"))
	assert.JSONEq(t, `{"type":"leaf","name":"<a&b>","share":"1.0","item":{"n":"1"}}`, in(rest.Quoted, ""))
	assert.Contains(t, in(rest.Bare, "application/xml"), `xsi:type="leaf"><name>&lt;a&amp;b&gt;</name><share>1.0</share><item><n>1</n></item></q>`)
}

func echo(r *http.Request) (rest.Reply, error) {
	body, err := rest.Read(r)
	return rest.Document("got", rest.Fields("n", body.Get("n").Int(-1), "a", body.Get("map").Entries()["a"].Text(), "tag", body.Texts("tag"))), err
}

func TestSpellingsOfOneBody(t *testing.T) {
	for _, body := range []string{
		`{"n":7,"map":{"entry":[{"key":"a","value":"x"},{"key":"b"}]},"tag":["t"]}`,
		`{"n":"7","map":{"entry":{"key":"a","value":"x"},"entry":{"key":"b","value":null}},"tag":"t","other":{}}`,
	} {
		assert.JSONEq(t, `{"got":{"n":7,"a":"x","tag":["t"]}}`, serve(echo, "application/json", body).Body.String())
	}
	asXML := serve(echo, "application/xml", `<r><n> 7 </n><map><entry><key>a</key><value>x</value></entry></map><tag>t</tag></r>`)
	assert.Contains(t, asXML.Body.String(), "<got><n>7</n><a>x</a><tag>t</tag></got>")
}

func TestBadBodiesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"application/json", `{"n":`, "JsonParseException"},
		{"application/json", strings.Repeat("[", 1000), "nested deeper"},
		{"application/xml", strings.Repeat("<a>", 1000), "nested deeper"},
		{"application/xml", `<!DOCTYPE r [<!ENTITY e SYSTEM "file:/x">]><r>&e;</r>`, "invalid character entity"},
		{"application/json", strings.Repeat(" ", 16<<20+1), "bytes at most"},
	} {
		response := serve(echo, c[0], c[1])
		assert.Equal(t, http.StatusBadRequest, response.Code)
		assert.Contains(t, response.Body.String(), c[2])
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"tag":["a\u0000",1,{"b":[]}]}`)
	f.Add(`<r><tag>&#60;</tag></r>`)
	f.Fuzz(func(t *testing.T, body string) {
		require.True(t, json.Valid(serve(echo, "application/json", body).Body.Bytes()))
		require.NoError(t, xml.Unmarshal(serve(echo, "application/xml", body).Body.Bytes(), new(struct{})))
	})
}
