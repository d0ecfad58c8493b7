package doctor

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

const (
	defaultFSKey = "fs.defaultFS"
	frameworkKey = "mapreduce.framework.name"
	rmKey        = "yarn.resourcemanager.address"
	rmHostKey    = "yarn.resourcemanager.hostname"
	schedulerKey = "yarn.resourcemanager.scheduler.address"
	historyKey   = "mapreduce.jobhistory.address"
	stagingKey   = "yarn.app.mapreduce.am.staging-dir"
)

// Site examines a client's configuration. It opens no connection.
func Site(settings *conf.Conf) Findings {
	s := site{settings}
	return Merge(s.clientSide(), s.nodeSettings(nil))
}

func (s site) clientSide() Findings {
	return slices.Concat(s.loading(), s.misplacedKeys(), s.addresses(), s.nameservice(), s.kerberos(), s.launchSettings())
}

// Unreadable is the finding for site files that could not be loaded.
func Unreadable(err error) Findings {
	evidence, cure := Evidence{Source: "configuration", Text: err.Error()}, loadSiteFiles
	if syntax, ok := errors.AsType[*conf.SyntaxError](err); ok {
		evidence, cure = Evidence{Source: syntax.Origin.Source, Line: syntax.Origin.Line, Text: syntax.Err.Error()}, "Correct the file at that line."
	}
	return Merge(Findings{problem(ConfigNotLoaded, root, "The site files cannot be read.", cure).shownBy(evidence)})
}

type site struct{ *conf.Conf }

func (s site) text(key string) string { return strings.TrimSpace(s.Get(key)) }

func (s site) evidence(keys ...string) (evidence []Evidence) {
	masked := s.Masked()
	for _, key := range keys {
		value, ok, _ := masked.Lookup(key)
		origin := s.Origin(key)
		if !ok {
			value, origin.Source = "(not set)", conf.SiteFile(key)
		}
		evidence = append(evidence, Evidence{Source: origin.Source, Line: origin.Line, Key: key, Text: value})
	}
	return evidence
}

func (s site) onYARN() bool { return s.text(frameworkKey) == "yarn" }

func (s site) highlyAvailable() bool {
	return s.Reader().Bool("yarn.resourcemanager.ha.enabled", false)
}

func (s site) namesRM() bool { return s.IsSet(rmKey) || s.IsSet(rmHostKey) || s.highlyAvailable() }

func (s site) defaultFS() fs.Path {
	path, _ := fs.ParsePath(s.text(defaultFSKey))
	return path
}

// staging is the user's staging folder, with its file system.
func (s site) staging(user string) fs.Path {
	dir, _ := mapreduce.StagingDir(s.Conf, user)
	if root := s.defaultFS(); dir.Scheme == "" || dir.Scheme == root.Scheme && dir.Authority == "" {
		dir.Scheme, dir.Authority = root.Scheme, root.Authority
	}
	return dir
}

// lacks says which file should have given a key, and whether that file is there.
func (s site) lacks(key string) string {
	file := conf.SiteFile(key)
	if s.Dir() == "" {
		return key + " is not set"
	}
	if _, err := os.Stat(filepath.Join(s.Dir(), file)); err != nil {
		return fmt.Sprintf("%s has no %s, so %s is not set", s.Dir(), file, key)
	}
	return fmt.Sprintf("%s is not set in %s", key, filepath.Join(s.Dir(), file))
}

func (s site) unset(key, effect string) Finding {
	return problem(ConfigNotLoaded, root, s.lacks(key)+": "+effect, "Copy the cluster's "+conf.SiteFile(key)+". "+loadSiteFiles).shownBy(s.evidence(key)...)
}

func (s site) loading() (findings Findings) {
	if !s.namesRM() && !s.IsSet(defaultFSKey) && !s.onYARN() {
		return Findings{problem(ConfigNotLoaded, root, "Nothing names a cluster: "+s.lacks(defaultFSKey)+", and neither is a ResourceManager. Jobs would run on this machine.", loadSiteFiles).
			shownBy(s.evidence(defaultFSKey, rmKey, frameworkKey)...)}
	}
	if !s.namesRM() {
		findings = append(findings, s.unset(rmKey, "a client would dial the default, 0.0.0.0:8032.").warningUnless(s.onYARN()))
	} else if !s.IsSet(schedulerKey) && !s.IsSet(rmHostKey) && !s.highlyAvailable() {
		findings = append(findings, s.unset(schedulerKey, "a job's master would dial the default, 0.0.0.0:8030, and the job would stay ACCEPTED."))
	}
	if s.namesRM() && s.text(frameworkKey) == "local" {
		f := s.unset(frameworkKey, "MapReduce jobs would run inside the client, although a ResourceManager is configured.").set(frameworkKey, "yarn")
		if s.IsSet(frameworkKey) {
			f.Severity, f.Cause, f.Cure = Warning, "MapReduce jobs are set to run inside the client, although a ResourceManager is configured.", "Change it, unless that is meant."
		}
		findings = append(findings, f)
	} else if s.text(frameworkKey) != "local" && !s.onYARN() {
		findings = append(findings, problem(ConfigNotLoaded, root, "The framework must be yarn or local.", "Correct it.").shownBy(s.evidence(frameworkKey)...).set(frameworkKey, "yarn"))
	}
	switch local := s.staging("").IsLocal(); {
	case local && !s.IsSet(defaultFSKey):
		findings = append(findings, s.unset(defaultFSKey, "jobs would be staged on this machine's disk, where nodes cannot read them."))
	case local:
		findings = append(findings, problem(ConfigNotLoaded, root, "Jobs are staged on this machine's disk, which only a node on this machine can read.", "Stage on the cluster's HDFS.").
			shownBy(s.evidence(defaultFSKey, stagingKey)...).warningUnless(s.namesRM() && !isThisMachine(s.text(rmKey))))
	}
	return findings
}

func isThisMachine(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

func (s site) misplacedKeys() (findings Findings) {
	for _, lost := range s.Masked().Overrides() {
		if !lost.ByDefault || s.IsSet(lost.Key) || lost.Value == s.Get(lost.Key) {
			continue
		}
		decisive := slices.Contains([]string{frameworkKey, rmKey, rmHostKey, schedulerKey}, lost.Key)
		findings = append(findings, problem(ConfigNotLoaded, root+1,
			fmt.Sprintf("%s has no effect in %s: %s is read afterwards and replaces it.", lost.Key, filepath.Base(lost.Origin.Source), lost.By),
			"Move it to "+conf.SiteFile(lost.Key)+".").
			shownBy(Evidence{Source: lost.Origin.Source, Line: lost.Origin.Line, Key: lost.Key, Text: lost.Value}).
			set(lost.Key, lost.Value).warningUnless(decisive))
	}
	return findings
}

// addresses can only suspect a port; Cluster finds out.
func (s site) addresses() (findings Findings) {
	owners := map[string]string{
		"9870": "the NameNode's web port", "50070": "the NameNode's web port", "9864": "a DataNode's web port", "50075": "a DataNode's web port",
		"8088": "the ResourceManager's web port", "8030": "the scheduler's port", "19888": "the history server's web port",
	}
	for _, a := range [][3]string{{defaultFSKey, s.defaultFS().Authority, "8020"}, {rmKey, s.text(rmKey), "8032"}, {historyKey, s.text(historyKey), "10020"}} {
		key, address, usualPort := a[0], a[1], a[2]
		if key == defaultFSKey && s.defaultFS().Scheme != "hdfs" {
			continue
		}
		host, port, _ := strings.Cut(address, ":")
		if strings.Contains(host, "_") || host == "" {
			findings = append(findings, problem(WrongEndpoint, certain, key+" has no host that Java accepts; an underscore is not allowed.", "Use a host name made of letters, digits, dots and hyphens, or an IP address.").shownBy(s.evidence(key)...))
		} else if owner := owners[port]; owner != "" {
			findings = append(findings, problem(WrongEndpoint, possible, fmt.Sprintf("%s has port %s, which is usually %s.", key, port, owner), "Use the service's RPC port, usually "+usualPort+".").
				shownBy(s.evidence(key)...).set(key, strings.Replace(s.text(key), ":"+port, ":"+usualPort, 1)).warning())
		}
	}
	return findings
}

// nameservice checks a name that some key declares to be one. Any other name without a port may be a host.
func (s site) nameservice() Findings {
	name := s.defaultFS().Authority
	namenodesKey, providerKey := "dfs.ha.namenodes."+name, "dfs.client.failover.proxy.provider."+name
	declared := slices.Contains(s.Reader().Strings("dfs.nameservices"), name)
	if name == "" || !declared && !s.IsSet(namenodesKey) && !s.IsSet(providerKey) {
		return nil
	}
	needed := []string{"dfs.nameservices", namenodesKey, providerKey}
	for _, id := range s.Reader().Strings(namenodesKey) {
		needed = append(needed, "dfs.namenode.rpc-address."+name+"."+id)
	}
	missing := slices.DeleteFunc(needed, func(key string) bool { return s.IsSet(key) && (key != "dfs.nameservices" || declared) })
	if len(missing) == 0 {
		return nil
	}
	f := problem(HAName, root, fmt.Sprintf("The nameservice %s lacks %s.", name, strings.Join(missing, ", ")), "Copy these keys from the cluster's hdfs-site.xml. An entry in the hosts file only hides the error.").
		shownBy(s.evidence(append([]string{defaultFSKey}, missing...)...)...)
	if !declared {
		f = f.set("dfs.nameservices", name)
	}
	if !s.IsSet(providerKey) {
		f = f.set(providerKey, "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider")
	}
	return Findings{f}
}

// nameserviceOf finds the nameservice that has a NameNode at the address.
func (s site) nameserviceOf(address string) string {
	for _, name := range s.Reader().Strings("dfs.nameservices") {
		for _, id := range s.Reader().Strings("dfs.ha.namenodes." + name) {
			if s.text("dfs.namenode.rpc-address."+name+"."+id) == address {
				return name
			}
		}
	}
	return ""
}

// kerberos leaves tickets and krb5.conf to Cluster, which sees whether the login works.
func (s site) kerberos() (findings Findings) {
	const modeKey = "hadoop.security.authentication"
	if !strings.EqualFold(s.text(modeKey), "kerberos") {
		return nil
	}
	for _, principal := range []struct {
		key    string
		needed bool
	}{{"dfs.namenode.kerberos.principal", s.defaultFS().Scheme == "hdfs"}, {"yarn.resourcemanager.principal", s.namesRM()}} {
		if principal.needed && !s.IsSet(principal.key) {
			findings = append(findings, problem(Kerberos, root, s.lacks(principal.key)+", so the client cannot tell whom it talks to.", "Copy it from the cluster's "+conf.SiteFile(principal.key)+".").
				shownBy(s.evidence(modeKey, principal.key)...))
		}
	}
	return findings
}
