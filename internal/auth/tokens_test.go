package auth

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/kerberos/kerberostest"
	"github.com/bobbin/bobbin/internal/token"
)

// inContainer gives the settings of a Kerberized cluster to a process with a token file and no ticket.
func inContainer(t *testing.T, tokenFile []byte) settings {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokens"), tokenFile, 0o600))
	t.Setenv(tokenFilesVariable, filepath.Join(dir, "missing")+", "+filepath.Join(dir, "tokens"))
	t.Setenv("KRB5KEYTAB", "")
	return settings{
		authenticationKey: "kerberos", CacheKey: filepath.Join(dir, "no-ticket"),
		"dfs.ha.namenodes.prod": "a, b", "dfs.namenode.rpc-address.prod.b": "127.0.0.2",
		"yarn.resourcemanager.principal": "rm/host@HOME.TEST",
	}
}

func someTokens() []byte {
	var held token.Credentials
	for service, kind := range map[string]string{
		"ha-hdfs:prod": NameNodeToken, "127.0.0.1:9000": NameNodeToken, "127.0.0.1:8032,127.0.0.2:8032": "RM_DELEGATION_TOKEN",
	} {
		held.AddToken(service, token.Token{Kind: kind, Service: service})
	}
	return held.Marshal()
}

func TestATokenGoesOnlyToTheServiceThatIssuedIt(t *testing.T) {
	id, err := New(inContainer(t, someTokens()), "", "ada")
	require.NoError(t, err)
	const nameNode, resourceManager = "dfs.namenode.kerberos.principal", "yarn.resourcemanager.principal"
	for _, test := range []struct{ key, address, service string }{
		{nameNode, "127.0.0.2:8020", "ha-hdfs:prod"},
		{nameNode, "127.0.0.1:9000", "127.0.0.1:9000"},
		{resourceManager, "127.0.0.2:8032", "127.0.0.1:8032,127.0.0.2:8032"},
		{nameNode, "127.0.0.3:8020", ""},
		{resourceManager, "127.0.0.1:9000", ""},
		{resourceManager, "127.0.0.1:803", ""},
	} {
		var service string
		if found := id.Dress(ipc.ClientConfig{}, test.key).FindToken(t.Context(), test.address); found != nil {
			service = found.Service
		}
		assert.Equal(t, test.service, service, test.address)
	}
	_, err = id.Dress(ipc.ClientConfig{}, resourceManager).Kerberos(t.Context(), "host:1", "rm", "host")
	assert.ErrorContains(t, err, "none is for host:1")
	_, err = id.Ticket(t.Context(), "HTTP", "host")
	assert.ErrorContains(t, err, "none over HTTP")
}

func TestTokensDoNotStandInForAnotherLogin(t *testing.T) {
	for key, value := range (settings{KeytabKey: "unreadable", ProxyUserKey: "bo", authenticationKey: "simple"}) {
		site := inContainer(t, someTokens())
		site[key] = value
		id, err := New(site, "", "ada")
		require.NoError(t, err)
		assert.Empty(t, id.held.Tokens, key)
	}
	id, err := New(inContainer(t, someTokens()), "bo", "ada")
	require.NoError(t, err)
	assert.Empty(t, id.held.Tokens)
}

func TestAMatchingTokenIsPreferredToATicket(t *testing.T) {
	site := inContainer(t, someTokens())
	site[ConfigKey] = site[CacheKey] + ".conf"
	require.NoError(t, os.WriteFile(site[ConfigKey], []byte("[libdefaults]\ndefault_realm = A.TEST\n"), 0o600))
	require.NoError(t, os.WriteFile(site[CacheKey], []byte(kerberostest.Cache(time.Now().Add(time.Hour))), 0o600))
	for asked, preferred := range map[string]bool{"": true, "alice": true, "ada": false} {
		id, err := New(site, asked, "ada")
		require.NoError(t, err)
		require.Equal(t, "alice@A.TEST", id.Principal)
		config := id.Dress(ipc.ClientConfig{}, "dfs.namenode.kerberos.principal")
		assert.Equal(t, preferred, config.FindToken != nil && config.FindToken(t.Context(), "127.0.0.1:9000") != nil, asked)
		assert.NotNil(t, config.Kerberos, "for the servers that no token matches")
	}
}

func TestADamagedTokenFileIsNamed(t *testing.T) {
	_, err := New(inContainer(t, []byte("hunter2")), "", "ada")
	require.ErrorContains(t, err, tokenFilesVariable)
	assert.NotContains(t, err.Error(), "hunter2")
}
