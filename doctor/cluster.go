package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/web"
)

// patience is how long one service gets to answer all questions.
const patience = 8 * time.Second

// An Option changes how a cluster is reached.
type Option func(*visit)

// WithUser examines the cluster as the named user, and not as the one who logs in.
func WithUser(name string) Option { return func(v *visit) { v.asked = name } }

// WithDialer makes every connection through dial.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(v *visit) { v.dial = dial }
}

// visit is one examination of a live cluster.
type visit struct {
	site
	asked    string // of WithUser; under Kerberos, asking for any user but the one who logs in makes a proxy
	user     string
	identity *auth.Identity
	dial     ipc.Dialer
}

func newVisit(settings *conf.Conf, options []Option) (*visit, error) {
	v := &visit{site: site{settings}, dial: new(net.Dialer).DialContext}
	for _, option := range options {
		option(v)
	}
	identity, err := auth.New(settings, v.asked, conf.User())
	if err == nil {
		v.identity, v.user = identity, identity.User
	}
	return v, err
}

func cannotLogIn(err error) Findings {
	return Merge(Findings{problem(Kerberos, root, "The authentication settings cannot be used.", "Copy the hadoop.security keys and hadoop.rpc.protection from the cluster's core-site.xml.").
		shownBy(Evidence{Source: "configuration", Text: err.Error()})})
}

func (v *visit) web() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: v.dial, DisableKeepAlives: true}}
}

// Cluster is Site, and then asks the services that the configuration names whether a job could run. It dials no
// address that is only a default. It takes one application id, and writes and deletes one small file.
func Cluster(ctx context.Context, settings *conf.Conf, options ...Option) (Findings, error) {
	v, err := newVisit(settings, options)
	if err != nil {
		return Merge(v.clientSide(), cannotLogIn(err)), nil
	}
	checks := []func(context.Context) Findings{v.checkHDFS, v.checkYARN, v.checkHistory}
	results := make([]Findings, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			results[i] = check(ctx)
		})
	}
	group.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return Merge(v.clientSide(), slices.Concat(results...)), nil
}

// unusable says at which step a service failed: resolving its name, connecting, or the first call.
func (v *visit) unusable(service, key string, err error) Finding {
	answer := Evidence{Source: service, Text: err.Error()}
	fail := func(cause, cure string) Finding {
		return problem(WrongEndpoint, certain, cause, cure).shownBy(append(v.evidence(key), answer)...)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if key == defaultFSKey && lookup.Name == v.defaultFS().Authority && looksLikeNameservice(lookup.Name) {
			return missingNameservice(lookup.Name).shownBy(append(v.evidence(key), answer)...)
		}
		return fail(fmt.Sprintf("The host of %s, %s, does not resolve on this machine.", service, lookup.Name), "Correct "+key+", or make the name resolve.")
	}
	rpcPort := "Give " + key + " the RPC port of " + service + "."
	known := Text(service, err.Error())
	// A pair on standby, and a port without TLS, fail to connect too, and there is more to say of them.
	saysMore := len(known) > 0 && (known[0].ID == HAName || known[0].ID == WrongEndpoint && known[0].weight >= certain)
	switch {
	case errors.Is(err, ipc.ErrNotRPC):
		return fail(key+" names a port that does not speak Hadoop RPC.", rpcPort)
	case !saysMore && (errors.Is(err, ipc.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded)):
		return fail("Nothing answers at "+key+".", "Start "+service+", or correct the address. A firewall or an unpublished container port looks the same.")
	case len(known) > 0:
		f := known[0]
		if f.Evidence = []Evidence{answer}; v.IsSet(key) {
			f.Evidence = append(v.evidence(key), answer)
		}
		if name := v.nameserviceOf(v.defaultFS().Authority); key == defaultFSKey && f.ID == HAName && name != "" {
			return f.set(key, "hdfs://"+name)
		}
		return f
	case strings.Contains(strings.ToLower(err.Error()), "kerberos"):
		return problem(Kerberos, certain, "The Kerberos login to "+service+" failed.", "Check krb5.conf and the principals, then log in or configure a keytab.").shownBy(answer).run("kinit")
	}
	return fail(key+" does not lead to a working "+service[len("the "):]+".", rpcPort)
}

func (v *visit) checkHistory(ctx context.Context) Findings {
	if overHTTP, _ := web.Chosen(v); overHTTP || !v.onYARN() || !v.namesRM() {
		return nil
	}
	const effect = " Hadoop's own client then cannot learn how a job ended once its master has gone."
	if !v.IsSet(historyKey) {
		return Findings{problem(WrongEndpoint, possible, v.lacks(historyKey)+"."+effect, "Start the history server, and set the key to its host and port.").shownBy(v.evidence(historyKey)...).warning()}
	}
	address, err := ipc.ParseAddress(v.text(historyKey), "10020")
	if err == nil {
		client := ipc.NewClient(v.identity.Dress(ipc.ClientConfig{
			Addresses: []string{address}, Protocol: "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB", Name: "the history server", Dial: v.dial,
		}, "mapreduce.jobhistory.principal"))
		defer client.Close()
		noJob := &mrpb.JobID{Application: &yarnpb.ApplicationID{ClusterTimestamp: new(int64(1)), Number: new(int32(1))}, Number: new(int32(1))}
		err = client.Call(ctx, "getJobReport", &mrpb.JobRequest{Job: noJob}, &mrpb.JobResponse{})
	}
	if err == nil {
		return nil
	}
	f := v.unusable("the history server", historyKey, err).warning()
	if f.ID == WrongEndpoint {
		f.Cause += effect
	}
	return Findings{f}
}
