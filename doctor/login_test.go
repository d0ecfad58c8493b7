package doctor

import (
	"io"
	"log"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
)

func TestEachLoginFailureHasItsOwnCause(t *testing.T) {
	for text, cause := range map[string]string{
		"there is no Kerberos ticket in /tmp/c; run kinit, or give a keytab":               "no valid Kerberos ticket",
		"cannot read the ticket cache /tmp/c: it is damaged; run kinit":                    "no valid Kerberos ticket",
		"the Kerberos ticket in /tmp/c expired at 2020-01-01 00:00:00; run kinit":          "has expired",
		"bobbin cannot read a ticket cache of the kind KEYRING; set KRB5CCNAME":            "not a file",
		"the keytab k has no key for bo@R; it has one for ann@R":                           "keytab",
		"Login failure for user: a from keytab k: the KDC has another key than the keytab": "keytab",
		"Login failure for user: a from keytab k: Client not found in Kerberos database":   "does not know",
		"a got no ticket for nn/h: Clock skew too great: set this machine's clock":         "clock",
		"a got no ticket for nn/h: Cannot contact any KDC: check [realms]":                 "No KDC",
		"Server has invalid Kerberos principal: rm/h, expecting: nn/h":                     "principal is missing or wrong",
		"Can't get Kerberos realm: open /etc/krb5.conf: no such file":                      "krb5.conf",
		"the KDC gave an RC4 or DES3 session key, and bobbin supports only AES":            "kind of key",
		"No common protection layer between client and server":                             "protection level",
	} {
		// RPC puts Hadoop's words first, and HTTP does not.
		for _, before := range []string{"Client cannot authenticate via:[TOKEN, KERBEROS]: ", ""} {
			findings := Text("log", before+text)
			require.Len(t, findings, 1, text)
			assert.Equal(t, Kerberos, findings[0].ID, text)
			assert.Contains(t, findings[0].Cause, cause, text)
		}
	}
}

func TestProtectionIsCuredWithTheServersLevel(t *testing.T) {
	findings := Text("log", "No common protection layer between client and server: the client has [privacy] and the server offers [integrity]; set")
	assert.Equal(t, []Setting{{Key: "hadoop.rpc.protection", Value: "integrity"}}, findings[0].Settings)
}

func TestTwoStandbysAreNotAWrongAddress(t *testing.T) {
	for _, answer := range []string{"dial tcp 127.0.0.1:1: connect: connection refused", "Operation category READ is not supported in state standby"} {
		assert.Contains(t, Text("log", "no server is active: "+answer)[0].Cause, "No member", answer)
	}
}

func TestUntrustedCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	address := server.Listener.Addr().String()
	findings, err := Cluster(t.Context(), conf.FromMap(map[string]string{
		"bobbin.transport": "http", defaultFSKey: "hdfs://" + address, "dfs.http.policy": "HTTPS_ONLY", "dfs.namenode.https-address": address,
	}))
	require.NoError(t, err)
	assert.Equal(t, UntrustedCertificate, findings[0].ID, findings)
	assert.Contains(t, findings[0].Cure, "bobbin.tls.ca")
}
