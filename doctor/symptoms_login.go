package doctor

// loginSymptoms are those of a client and a server that do not trust each other. Each specific cause outweighs "Client
// cannot authenticate", which comes with most of them.
func loginSymptoms() []symptom {
	return []symptom{
		when("SIMPLE authentication is not enabled").matching(`Available:\s*\[[^\]]*KERBEROS`).
			means(problem(Kerberos, certain, "The cluster wants Kerberos, and the client is in simple mode.", "Load the cluster's core-site.xml, then log in with kinit or a keytab.").set("hadoop.security.authentication", "kerberos").run("kinit")),
		when("Can't get Kerberos realm", "Cannot locate default realm", "Cannot locate KDC").
			means(problem(Kerberos, root, "The client has no usable krb5.conf.", "Copy the cluster's krb5.conf to /etc/krb5.conf, or name it in KRB5_CONFIG (for Java, -Djava.security.krb5.conf).")),
		when("Client cannot authenticate via", "No valid credentials provided", "GSS initiate failed", "there is no Kerberos ticket", "cannot read the ticket cache", "does not have Kerberos credentials").
			means(problem(Kerberos, certain, "The client has no valid Kerberos ticket.", "Log in, or configure a keytab.").run("kinit")),
		when("Server has invalid Kerberos principal", "Can't get Master Kerberos principal", "Failed to specify server's Kerberos principal", "Server not found in Kerberos database").
			means(problem(Kerberos, root, "A service's Kerberos principal is missing or wrong in the client's site files.", "Copy dfs.namenode.kerberos.principal and yarn.resourcemanager.principal from the cluster, and address each service by the host name that _HOST stands for.")),
		when("KerberosAuthException", "Login failure for", "got no ticket for", "KrbException").
			means(problem(Kerberos, likely, "The Kerberos login failed.", "Check the principal, the keytab and the clock.").run("klist")),
		when("Server asks us to fall back to SIMPLE").
			means(problem(Kerberos, certain, "The client wants Kerberos, and the cluster has none.", "Use this cluster's own core-site.xml.").set("hadoop.security.authentication", "simple")),
		when("Ticket expired", "Kerberos ticket expired").means(ticketExpired()),
		when("the Kerberos ticket in ").matching(` expired at `).means(ticketExpired()),
		when("cannot read a ticket cache of the kind").
			means(problem(Kerberos, root, "The ticket cache is not a file, and bobbin reads no other kind.", "Log in to a cache that is a file.").paste(`export KRB5CCNAME="FILE:/tmp/krb5cc_$(id -u)"`).run("kinit")),
		when("Clock skew too great").
			means(problem(Kerberos, root, "This machine's clock and the cluster's differ by more than Kerberos allows, usually five minutes.", "Set the clock by the KDC's, then log in again.")),
		when("it did not take the ticket").
			means(problem(Kerberos, certain+1, "The server refused a ticket that the KDC gave.", "Compare the server's clock with this machine's, and its keytab with the KDC.")),
		when("Client not found in Kerberos database").
			means(problem(Kerberos, root, "The KDC does not know the client's principal.", "Check the principal's name and realm.")),
		when("cannot read the keytab", "is not a keytab", "has no key for", "another key than the keytab", "Unable to obtain password from user", "Pre-authentication information was invalid").
			means(problem(Kerberos, root, "The keytab cannot be read, or lacks the principal's current key.", "Check its path and, with klist -k, its principals. If the password has changed, export it again.")),
		when("Cannot contact any KDC", "the KDC did not answer").
			means(problem(Kerberos, root, "No KDC answers.", "Check [realms] in krb5.conf, and the network or VPN.")),
		when("bobbin supports only AES", "KDC has no support for encryption type").
			means(problem(Kerberos, root, "The client and the KDC share no kind of key.", "Enable AES for the user's and the service's accounts, and in krb5.conf.")),
		when("No rules applied to").
			means(problem(Kerberos, root, "No rule turns the principal into a user name.", "Copy hadoop.security.auth_to_local from the cluster's core-site.xml.")),
		when("is not allowed to impersonate").
			means(problem(Kerberos, certain, "The user who logs in may not act for the one who was asked for.", "Unset HADOOP_PROXY_USER, or have the administrator allow it in hadoop.proxyuser.NAME.users and .hosts.")),
		when("No common protection layer").matching(`No common protection layer(?:.*?the server offers \[(\w+))?`).explains(protectionMismatch),
		when("401 Unauthorized", "passed over the Kerberos ticket").matching(`answered 401|passed over`).
			means(problem(Kerberos, likely, "A web port and the client disagree on whether to log in with Kerberos.", "Load the cluster's core-site.xml, then log in with kinit or a keytab.")),

		when("x509: certificate signed by unknown authority", "failed to verify certificate", "PKIX path building failed", "holds no PEM certificate").
			means(problem(UntrustedCertificate, certain, "The client does not trust the server's certificate.", "Set bobbin.tls.ca to a PEM file with the certificate of the cluster's CA. For Java, import it into the trust store of ssl-client.xml.")),
		when("x509: certificate is valid for", "x509: certificate is not valid for", "x509: cannot validate certificate for", "No subject alternative").
			means(problem(UntrustedCertificate, root, "The server's certificate is for another name.", "Address the server by a name that its certificate lists.")),
		when("x509: certificate has expired", "CertificateExpiredException").
			means(problem(UntrustedCertificate, root, "The server's certificate has expired, or is not yet valid.", "Check this machine's clock, or have the administrator renew the certificate.")),
	}
}

func ticketExpired() Finding {
	return problem(Kerberos, root, "The Kerberos ticket has expired.", "Log in again, or configure a keytab.").run("kinit")
}

func protectionMismatch(s sighting) Finding {
	const key = "hadoop.rpc.protection"
	f := problem(Kerberos, root, "The client and the server have no protection level in common.", "Set "+key+" as on the cluster.")
	if offered := s.groups[1]; offered != "" {
		return f.set(key, offered)
	}
	return f
}
