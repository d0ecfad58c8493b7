package yarnrest

import (
	"cmp"
	"encoding/base64"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/token"
)

func newApplication(s *scheduler.Scheduler, _ call) (rest.Reply, error) {
	return rest.Reply{Root: "NewApplication", Style: rest.Bare, Body: rest.Fields(
		"application-id", s.NewApplication(), "maximum-resource-capability", resource(s.Maximum("")))}, nil
}

func (a *api) submit(c call) (rest.Reply, error) {
	settings := a.env.Conf.Reader()
	if !settings.Bool("yarn.webapp.enable-rest-app-submissions", true) {
		return rest.Reply{Status: http.StatusForbidden, Text: "App submission via REST is disabled."}, nil
	}
	body, err := rest.Read(c.Request)
	if err != nil {
		return rest.Reply{}, err
	}
	submission, err := readSubmission(body)
	switch {
	case err != nil:
		return rest.Reply{}, err
	case int(submission.Resource.VCores) > settings.Int("yarn.scheduler.maximum-allocation-vcores", 0):
		return rest.Reply{}, rest.BadRequest("Requested more cores than configured max")
	case submission.Resource.MemoryMB > settings.Int64("yarn.scheduler.maximum-allocation-mb", 0):
		return rest.Reply{}, rest.BadRequest("Requested more memory than configured max")
	}
	ask := scheduler.Ask{Location: scheduler.Anywhere, Size: submission.Resource, Label: body.Get("am-container-node-label-expression").Text()}
	if err := a.rm.Submit(scheduler.Request{Submission: submission, User: c.user, MasterAsks: []scheduler.Ask{ask}, HasNodeLabel: true}); err != nil {
		return rest.Reply{}, rest.BadRequest("%v", err)
	}
	return rest.Reply{Status: http.StatusAccepted, Location: c.ownURL() + "/" + submission.ID.String()}, nil
}

func readSubmission(body *rest.Element) (yarn.Submission, error) {
	id, err := yarn.ParseApplicationID(body.Get("application-id").Text())
	if err != nil {
		return yarn.Submission{}, rest.BadRequest("Could not parse application id %s", body.Get("application-id").Text())
	}
	if body.Get("reservation-id").Text() != "" {
		return yarn.Submission{}, resourcemanager.NoReservations()
	}
	size := body.Get("resource")
	submission := yarn.Submission{
		ID: id, Name: body.Get("application-name").Text(), Type: body.Get("application-type").Text(), Queue: "default",
		Priority: int32Of(body.Get("priority"), -1), Tags: body.Get("application-tags").Texts("tag"),
		Resource:  yarn.Resource{MemoryMB: size.Get("memory").Int(0), VCores: int32Of(size.Get("vCores"), 0)},
		NodeLabel: body.Get("app-node-label-expression").Text(), Unmanaged: body.Get("unmanaged-AM").Bool(false),
		MaxAttempts:      int32Of(body.Get("max-app-attempts"), 0),
		FailuresValidity: resourcemanager.Duration(body.Get("attempt-failures-validity-interval").Int(0)),
		KeepContainers:   body.Get("keep-containers-across-application-attempts").Bool(false),
		KeepTokens:       !body.Get("cancel-tokens-when-complete").Bool(true),
	}
	if queue := body.Get("queue"); queue != nil {
		submission.Queue = queue.Text()
	}
	if logs := body.Get("log-aggregation-context"); logs != nil {
		submission.LogAggregation = &yarn.LogAggregation{
			Include: logs.Get("log-include-pattern").Text(), Exclude: logs.Get("log-exclude-pattern").Text(),
			RolledInclude: logs.Get("rolled-log-include-pattern").Text(), RolledExclude: logs.Get("rolled-log-exclude-pattern").Text(),
		}
	}
	submission.Master, err = readLaunchContext(body.Get("am-container-spec"))
	return submission, err
}

func int32Of(e *rest.Element, fallback int64) int32 {
	return int32(min(max(e.Int(fallback), math.MinInt32), math.MaxInt32))
}

func readLaunchContext(spec *rest.Element) (launch yarn.LaunchContext, err error) {
	launch = yarn.LaunchContext{
		Commands: spec.Get("commands").Texts("command"), Environment: map[string]string{},
		Resources: map[string]yarn.LocalResource{}, ServiceData: map[string][]byte{}, ACLs: map[yarn.Access]string{},
	}
	for name, value := range spec.Get("environment").Entries() {
		launch.Environment[name] = value.Text()
	}
	for access, list := range spec.Get("application-acls").Entries() {
		if access := yarn.Access(access); access == yarn.ViewApp || access == yarn.ModifyApp {
			launch.ACLs[access] = list.Text()
		}
	}
	for name, value := range spec.Get("local-resources").Entries() {
		if launch.Resources[name], err = readResource(value); err != nil {
			return launch, rest.BadRequest("the local resource %q has no valid URL in its \"resource\"", name)
		}
	}
	for service, data := range spec.Get("service-data").Entries() {
		if data.Text() == "" {
			continue
		}
		if launch.ServiceData[service], err = decodeBase64(data); err != nil {
			return launch, rest.BadRequest("the service data of %q is not base64", service)
		}
	}
	if launch.Tokens, err = readCredentials(spec.Get("credentials")); err != nil {
		return launch, rest.BadRequest("Could not parse credentials data; exception message = %v", err)
	}
	return launch, nil
}

// readResource drops the pattern, as RMWebAppUtil does.
func readResource(e *rest.Element) (yarn.LocalResource, error) {
	u, err := url.Parse(strings.TrimSpace(e.Get("resource").Text()))
	if err != nil || u.Path == "" {
		return yarn.LocalResource{}, cmp.Or(err, exception.IllegalArgument.Errorf("no path"))
	}
	port, _ := strconv.Atoi(u.Port())
	return yarn.LocalResource{
		URL:  yarn.URL{Scheme: u.Scheme, UserInfo: u.User.String(), Host: u.Hostname(), Port: port, Path: u.Path},
		Type: yarn.ResourceType(e.Get("type").Text()), Visibility: yarn.Visibility(e.Get("visibility").Text()),
		Size: e.Get("size").Int(0), Timestamp: e.Get("timestamp").Int(0),
	}, nil
}

func readCredentials(e *rest.Element) ([]byte, error) {
	var credentials token.Credentials
	for alias, text := range e.Get("tokens").Entries() {
		data, err := decodeBase64(text)
		if err != nil {
			return nil, err
		}
		parsed, err := token.Parse(data)
		if err != nil {
			return nil, err
		}
		credentials.AddToken(alias, parsed)
	}
	for alias, text := range e.Get("secrets").Entries() {
		secret, err := decodeBase64(text)
		if err != nil {
			return nil, err
		}
		credentials.AddSecret(alias, secret)
	}
	return credentials.Marshal(), nil
}

// decodeBase64 takes both alphabets, padded or not, as Commons Codec does.
func decodeBase64(e *rest.Element) ([]byte, error) {
	return base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "", " ", "").Replace(e.Text()))
}
