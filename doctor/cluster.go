package doctor

import (
	"cmp"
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
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// patience is how long one service gets to answer all questions.
const patience = 8 * time.Second

// An Option changes how a cluster is reached.
type Option func(*visit)

// WithUser examines the cluster as the named user, and not as conf.User.
func WithUser(name string) Option { return func(v *visit) { v.user = name } }

// WithDialer makes every connection through dial.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(v *visit) { v.dial = dial }
}

// visit is one examination of a live cluster.
type visit struct {
	site
	user string
	dial ipc.Dialer
}

func newVisit(settings *conf.Conf, options []Option) *visit {
	v := &visit{site: site{settings}, dial: new(net.Dialer).DialContext}
	for _, option := range options {
		option(v)
	}
	v.user = cmp.Or(v.user, conf.User())
	return v
}

func (v *visit) web() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: v.dial, DisableKeepAlives: true}}
}

// Cluster is Site, and then asks the services that the configuration names whether a job could run. It dials no
// address that is only a default. It takes one application id, and writes and deletes one small file.
func Cluster(ctx context.Context, settings *conf.Conf, options ...Option) (Findings, error) {
	v := newVisit(settings, options)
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
	switch known := Text(service, err.Error()); {
	case errors.Is(err, ipc.ErrNotRPC):
		return fail(key+" names a port that does not speak Hadoop RPC.", rpcPort)
	case errors.Is(err, ipc.ErrUnreachable), errors.Is(err, context.DeadlineExceeded):
		return fail("Nothing answers at "+key+".", "Start "+service+", or correct the address. A firewall or an unpublished container port looks the same.")
	case len(known) > 0:
		known[0].Evidence = append(v.evidence(key), answer)
		return known[0]
	case strings.Contains(strings.ToLower(err.Error()), "kerberos"):
		return problem(Kerberos, certain, "The Kerberos login to "+service+" failed.", "Check krb5.conf and the principals, then log in or configure a keytab.").shownBy(answer).run("kinit")
	}
	return fail(key+" does not lead to a working "+service[len("the "):]+".", rpcPort)
}

func (v *visit) checkHistory(ctx context.Context) Findings {
	if !v.onYARN() || !v.namesRM() {
		return nil
	}
	const effect = " Hadoop's own client then cannot learn how a job ended once its master has gone."
	if !v.IsSet(historyKey) {
		return Findings{problem(WrongEndpoint, possible, v.lacks(historyKey)+"."+effect, "Start the history server, and set the key to its host and port.").shownBy(v.evidence(historyKey)...).warning()}
	}
	address, err := ipc.ParseAddress(v.text(historyKey), "10020")
	if err == nil {
		client := ipc.NewClient(ipc.ClientConfig{
			Addresses: []string{address}, Protocol: "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB", Name: "the history server", User: v.user, Dial: v.dial,
		})
		defer client.Close()
		noJob := &mrpb.JobID{Application: &yarnpb.ApplicationID{ClusterTimestamp: new(int64(1)), Number: new(int32(1))}, Number: new(int32(1))}
		err = client.Call(ctx, "getJobReport", &mrpb.JobRequest{Job: noJob}, &mrpb.JobResponse{})
	}
	if err == nil {
		return nil
	}
	f := v.unusable("the history server", historyKey, err).warning()
	f.Cause += effect
	return Findings{f}
}
