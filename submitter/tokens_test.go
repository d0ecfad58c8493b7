package submitter_test

import (
	"context"
	"net"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
	"github.com/bobbin/bobbin/submitter"
)

const (
	historyAddressKey = "mapreduce.jobhistory.address"
	historyProtocol   = "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB"
)

// withoutTicket makes the site a Kerberized one whose user has no ticket, and writes the tokens to a file.
func (f *fixture) withoutTicket(tokens ...token.Token) (file string) {
	f.site.Set("hadoop.security.authentication", "kerberos")
	f.site.Set("ipc.client.fallback-to-simple-auth-allowed", "true") // for the emulator's servers
	f.site.Set("yarn.resourcemanager.principal", "rm/host@HOME.TEST")
	f.site.Set(auth.CacheKey, filepath.Join(f.TempDir(), "none"))
	var credentials token.Credentials
	for _, t := range tokens {
		credentials.AddToken(t.Service, t)
	}
	return localFile(f.T, "tokens", string(credentials.Marshal()))
}

// standIn serves protocols in place of the servers whose addresses are under their keys.
func (f *fixture) standIn(protocols map[string]ipc.Protocol) submitter.Option {
	return submitter.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		for key, protocol := range protocols {
			if address == f.site.Get(key) {
				near, far := net.Pipe()
				go ipc.NewServer(ipc.ServerConfig{Protocols: []ipc.Protocol{protocol}}).ServeConn(f.Context(), far)
				return near, nil
			}
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	})
}

// receivingTokens is a ResourceManager that notes the tokens of a submission, and refuses it.
func receivingTokens(received *token.Credentials) ipc.Protocol {
	return ipc.Protocol{Name: "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB", Methods: map[string]ipc.Method{
		"getNewApplication": ipc.Handle(func(context.Context, *ipc.Call, *yarnpb.Empty) (*yarnpb.NewApplicationResponse, error) {
			return &yarnpb.NewApplicationResponse{Id: &yarnpb.ApplicationID{ClusterTimestamp: new(int64(1)), Number: new(int32(1))}}, nil
		}),
		"submitApplication": ipc.Handle(func(_ context.Context, _ *ipc.Call, r *yarnpb.SubmitRequest) (*yarnpb.Empty, error) {
			*received, _ = token.ParseCredentials(r.Submission.Master.Tokens)
			return nil, assert.AnError
		}),
	}}
}

func TestAClientInAContainerLogsInWithItsTokensAndPassesThemOn(t *testing.T) {
	f := onEmulator(t, nil)
	secret := token.NewSecret()
	issue := func(kind, service string) token.Token {
		issued := secret.Issue(kind, []byte(kind))
		issued.Service = service
		return issued
	}
	forFiles := issue(auth.NameNodeToken, f.files.Home().Authority)
	f.site.Set("hadoop.token.files", f.withoutTicket(forFiles, issue("RM_DELEGATION_TOKEN", f.site.Get("yarn.resourcemanager.address"))))
	var received token.Credentials
	rm := receivingTokens(&received)
	rm.TokenOnly, rm.Tokens = true, func(identifier []byte) (string, []byte, error) { return "ada", secret.Password(identifier), nil }

	client := f.client(submitter.WithUser(conf.User()), f.standIn(map[string]ipc.Protocol{"yarn.resourcemanager.address": rm}))
	_, err := client.Submit(t.Context(), f.job())
	require.ErrorContains(t, err, assert.AnError.Error())
	assert.Equal(t, map[string]token.Token{forFiles.Service: forFiles}, received.Tokens)
}

func TestOnlyAJobThatSubmitsJobsGetsTheHistoryServersToken(t *testing.T) {
	f := onEmulator(t, nil)
	launcher := f.withoutTicket(token.Token{Kind: "RM_DELEGATION_TOKEN", Service: "rm:1"})
	var received token.Credentials
	client := f.client(f.standIn(map[string]ipc.Protocol{
		"yarn.resourcemanager.address": receivingTokens(&received),
		historyAddressKey: {Name: historyProtocol, Methods: map[string]ipc.Method{
			"getDelegationToken": ipc.Handle(func(_ context.Context, _ *ipc.Call, r *rpcpb.DelegationRequest) (*rpcpb.DelegationResponse, error) {
				return &rpcpb.DelegationResponse{Token: token.Token{Kind: "MR_DELEGATION_TOKEN", Identifier: []byte(r.GetRenewer())}.Proto()}, nil
			}),
		}},
	}))
	for file, renewer := range map[string]string{"": "", launcher: "rm/host@HOME.TEST"} {
		job := f.job()
		job.Settings["mapreduce.job.credentials.binary"] = file
		_, err := client.Submit(t.Context(), job)
		require.ErrorContains(t, err, assert.AnError.Error())
		assert.Equal(t, renewer, string(received.Tokens[f.site.Get(historyAddressKey)].Identifier))
	}
}
