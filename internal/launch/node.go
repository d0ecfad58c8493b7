// Package launch is a Linux node's side of starting a container: it writes the launch script as the NodeManager does,
// and judges what bash and the JVM would make of it, on any OS and with no process started.
package launch

import (
	"io/fs"
	"maps"
	"regexp"
	"strings"
	"sync"
)

// Node is a machine that launches containers. It is safe for concurrent use.
type Node struct {
	Software
	// Whitelist names the Software's variables that containers inherit.
	Whitelist []string
	// AdminEnv is added to every container's environment.
	AdminEnv map[string]string
	// SharedDisk lets class paths reach this machine's files outside the container and the Software.
	SharedDisk bool
	// Root is the folder on this machine in which the node keeps its files, if it has one.
	Root string
}

// Settings are a node's site files.
type Settings interface {
	Get(key string) string
	Keys() []string
}

const (
	whitelistKey = "yarn.nodemanager.env-whitelist"
	adminEnvKey  = "yarn.nodemanager.admin-env"

	// StockWhitelist is yarn-default.xml's. It lacks HADOOP_MAPRED_HOME.
	StockWhitelist = "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR,CLASSPATH_PREPEND_DISTCACHE," +
		"HADOOP_YARN_HOME,HADOOP_HOME,PATH,LANG,TZ"
)

// NewNode describes a node that has the given software and site files.
func NewNode(software Software, settings Settings) *Node {
	whitelist := settings.Get(whitelistKey)
	if whitelist == "" {
		whitelist = StockWhitelist
	}
	// ContainerExecutor does not trim the names.
	n := &Node{Software: software, Whitelist: strings.Split(whitelist, ","), AdminEnv: map[string]string{}}
	for _, pair := range assignments().FindAllStringSubmatch(settings.Get(adminEnvKey), -1) {
		n.AdminEnv[pair[1]] = pair[2]
	}
	for _, key := range settings.Keys() {
		if name, ok := strings.CutPrefix(key, adminEnvKey+"."); ok {
			n.AdminEnv[name] = settings.Get(key)
		}
	}
	return n
}

var (
	assignments = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|,)\s*([A-Za-z_]\w*)=((?:"[^"]*"|'[^']*'|[^,])*)`)
	})
	plainReferences = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[A-Za-z_]\w*`) })
)

// Container is a launch context and the place where it runs. Its paths are Linux paths.
type Container struct {
	Commands    []string
	Environment map[string]string
	WorkDir     string
	LogDir      string
	// Files is what WorkDir holds; nil is nothing. Jars must open as io.ReaderAt.
	Files fs.FS
	// Given are the variables that the NodeManager sets, such as CONTAINER_ID. PWD and LOG_DIRS are added to them.
	Given []Variable
}

// Variable is one entry of an environment.
type Variable struct{ Name, Value string }

// withAdminEnv appends to a variable that the container has already, as Apps.setEnvFromInputProperty does.
func (n *Node) withAdminEnv(environment map[string]string) map[string]string {
	merged := make(map[string]string, len(environment)+len(n.AdminEnv))
	maps.Copy(merged, environment)
	for name, value := range n.AdminEnv {
		value = plainReferences().ReplaceAllStringFunc(value, func(reference string) string {
			if own, ok := environment[reference[1:]]; ok {
				return own
			}
			return n.Variables[reference[1:]]
		})
		if own, ok := environment[name]; ok {
			value = own + ":" + value
		}
		merged[name] = value
	}
	return merged
}
