package emulator

import (
	"cmp"
	"errors"
	"fmt"
	iofs "io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/nodemanager"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

// likeness chooses what is taken over from production's site files. It names what to keep, so that a key which it has
// never heard of cannot lead a client to production.
type likeness struct {
	kept, dropped *regexp.Regexp // keys
	hdfsURL       *regexp.Regexp
	otherHost     *regexp.Regexp // in a value
	variable      *regexp.Regexp
	hadoopHome    *regexp.Regexp
}

func newLikeness() likeness {
	return likeness{
		kept: regexp.MustCompile(`^(mapreduce\.|io\.|fs\.(permissions|trash)\.|hadoop\.(proxyuser|user\.group\.static|http\.staticuser)\.` +
			`|dfs\.(blocksize|permissions\.|user\.home\.|namenode\.(acls|xattrs|fs-limits)\.)` +
			`|yarn\.(scheduler\.|acl\.|admin\.acl|am\.|app\.|application\.|cluster\.|log-aggregation-enable|node-labels\.enabled|webapp\.enable-rest` +
			`|resourcemanager\.(am\.|application\.|max-completed-applications|scheduler\.class)` +
			`|nodemanager\.(resource\.(memory|cpu)|env-whitelist|admin-env|aux-services$|[pv]mem-|remote-app-log-dir|user-home-dir)))`),
		dropped: regexp.MustCompile(`(?i)address|hostname|bind-host|principal|keytab|\.ssl\.|\.https?\.policy|\.port$|\.url$|-servers` +
			`|\.local\.dir$|^yarn\.scheduler\.configuration\.`),
		hdfsURL:    regexp.MustCompile(`\b(hdfs|s?webhdfs|viewfs)://[^/,;\s]*`),
		otherHost:  regexp.MustCompile(`://[^/]`),
		variable:   regexp.MustCompile(`\$\{([^}$\s]+)}`),
		hadoopHome: regexp.MustCompile(`(?:^|[\s,:])(/[^\s,:$]+)/share/hadoop/|HADOOP_\w*HOME=(/[^\s,:$]+)`),
	}
}

// imitate reads the site files in Like. Settings given by hand win over theirs.
func (c *Config) imitate() error {
	production, err := loadWithQueues(c.Like)
	if err != nil {
		return fmt.Errorf("the cluster to be like: %w", err)
	}
	settings, elsewhere := newLikeness().choose(production)
	if len(elsewhere) > 0 {
		c.Log.Warn("left out settings that name other hosts", "keys", strings.Join(elsewhere, ","))
	}
	maps.Copy(settings, c.Settings)
	c.Settings = settings

	r := production.Reader()
	c.HA = c.HA || c.Port == 0 && r.Bool("yarn.resourcemanager.ha.enabled", false)
	if root, err := fs.ParsePath(r.Trimmed("fs.defaultFS", "")); err == nil && c.Port == 0 && slices.Contains(r.Strings("dfs.nameservices"), root.Authority) {
		c.Nameservice = cmp.Or(c.Nameservice, root.Authority)
	}
	return r.Err()
}

func loadWithQueues(dir string) (*conf.Conf, error) {
	site, err := conf.Load(dir)
	if err != nil {
		return nil, err
	}
	queues := filepath.Join(dir, "capacity-scheduler.xml")
	if _, err := os.Stat(queues); errors.Is(err, iofs.ErrNotExist) {
		return site, nil
	}
	return site, site.AddFile(queues)
}

// choose also takes the keys that chosen values use as variables, such as hdp.version, unless Hadoop has them.
func (l likeness) choose(production *conf.Conf) (settings map[string]string, elsewhere []string) {
	settings = map[string]string{}
	var homes []string
	pending := slices.DeleteFunc(production.SetKeys(), func(key string) bool { return !l.kept.MatchString(key) })
	for seen, defaults := map[string]bool{}, conf.New(); len(pending) > 0; pending = pending[1:] {
		key := pending[0]
		value, set := production.Raw(key)
		isQueues := strings.HasPrefix(key, "yarn.scheduler.capacity.") // whose names may be any word
		if !set || seen[key] || !isQueues && (l.dropped.MatchString(key) || production.IsSecret(key)) {
			continue
		}
		seen[key] = true
		if value = l.hdfsURL.ReplaceAllLiteralString(value, "${fs.defaultFS}"); l.otherHost.MatchString(value) {
			elsewhere = append(elsewhere, key)
			continue
		}
		settings[key] = value
		for _, match := range l.variable.FindAllStringSubmatch(value, -1) {
			if _, hadoops := defaults.Raw(match[1]); !hadoops {
				pending = append(pending, match[1])
			}
		}
		for _, match := range l.hadoopHome.FindAllStringSubmatch(production.Get(key), -1) {
			homes = append(homes, match[1]+match[2])
		}
	}
	if slices.Sort(homes); len(homes) > 0 {
		settings[nodemanager.OtherHomesKey] = strings.Join(slices.Compact(homes), ",")
	}
	return settings, elsewhere
}
