package yarn

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
	"github.com/bobbin/bobbin/internal/web"
)

func (c *restCaller) submit(ctx context.Context, s *yarnpb.Submission) error {
	if len(s.Timeouts) > 0 {
		return exception.UnsupportedOperation.Errorf("the REST API cannot submit an application with a lifetime, and %s is http", web.TransportKey)
	}
	master, err := restLaunchContext(s.Master)
	if err != nil {
		return err
	}
	body := document{
		"application-id": applicationIDFrom(s.Id), "application-name": s.GetName(), "application-type": s.GetType(),
		"am-container-spec": master, "resource": document{"memory": s.Resource.GetMemoryMb(), "vCores": s.Resource.GetVcores()},
		"unmanaged-AM": s.GetUnmanaged(), "cancel-tokens-when-complete": s.GetCancelTokens(), "max-app-attempts": s.GetMaxAttempts(),
		"keep-containers-across-application-attempts": s.GetKeepContainers(), "attempt-failures-validity-interval": s.GetFailuresValidityMs(),
		"app-node-label-expression": s.GetNodeLabel(), "am-container-node-label-expression": s.GetNodeLabel(),
	}
	if s.Queue != nil {
		body["queue"] = s.Queue
	}
	if s.Priority != nil {
		body["priority"] = s.Priority.GetValue()
	}
	if len(s.Tags) > 0 {
		body["application-tags"] = document{"tag": s.Tags}
	}
	if logs := s.LogAggregation; logs != nil {
		body["log-aggregation-context"] = document{
			"log-include-pattern": logs.GetInclude(), "log-exclude-pattern": logs.GetExclude(),
			"rolled-log-include-pattern": logs.GetRolledInclude(), "rolled-log-exclude-pattern": logs.GetRolledExclude(),
		}
	}
	return c.service.JSON(ctx, web.Request{Method: http.MethodPost, Path: restRoot + "/apps", Body: body}, nil)
}

func restLaunchContext(l *yarnpb.LaunchContext) (document, error) {
	var credentials token.Credentials
	if len(l.Tokens) > 0 {
		var err error
		if credentials, err = token.ParseCredentials(l.Tokens); err != nil {
			return nil, err
		}
	}
	encode := base64.RawURLEncoding.EncodeToString
	tokens := sortedEntries(credentials.Tokens, func(alias string, t token.Token) document { return entry(alias, encode(t.Append(nil))) })
	secrets := sortedEntries(credentials.Secrets, func(alias string, key []byte) document { return entry(alias, encode(key)) })
	return document{
		"commands":         document{"command": l.Commands},
		"environment":      entries(convertAll(l.Environment, func(e *yarnpb.StringEntry) document { return entry(e.GetKey(), e.GetValue()) })),
		"local-resources":  entries(convertAll(l.Resources, func(e *yarnpb.LocalResourceEntry) document { return entry(e.GetKey(), restLocalResource(e.Value)) })),
		"service-data":     entries(convertAll(l.ServiceData, func(e *yarnpb.BytesEntry) document { return entry(e.GetKey(), encode(e.Value)) })),
		"application-acls": entries(convertAll(l.Acls, func(e *yarnpb.ACLEntry) document { return entry(yarnpb.Word[string](e.Access), e.GetAcl()) })),
		"credentials":      document{"tokens": entries(tokens), "secrets": entries(secrets)},
	}, nil
}

func entry(key string, value any) document { return document{"key": key, "value": value} }

// entries is a map as Jersey reads it, which takes an empty list for one empty entry.
func entries(list []document) document {
	if len(list) == 0 {
		return document{}
	}
	return document{"entry": list}
}

// restLocalResource sends the pattern, though the ResourceManager drops it; the node then unpacks the whole jar.
func restLocalResource(r *yarnpb.LocalResource) document {
	location := URL{Host: r.Url.GetHost(), Port: int(r.Url.GetPort())}
	uri := url.URL{Scheme: r.Url.GetScheme(), Host: location.Authority(), Path: r.Url.GetPath()}
	return document{
		"resource": uri.String(), "type": yarnpb.Word[string](r.Type), "visibility": yarnpb.Word[string](r.Visibility),
		"size": r.GetSize(), "timestamp": r.GetTimestamp(), "pattern": r.GetPattern(),
	}
}
