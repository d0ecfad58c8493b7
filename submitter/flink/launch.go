package flink

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

// launchContext describes the JobManager's container, given where the files that needed uploading are.
func (c *Client) launchContext(d *deployment, stored map[*file]fs.Status) yarn.LaunchContext {
	launch := yarn.LaunchContext{
		Commands:    []string{d.command},
		Environment: d.config.under("containerized.master.env."),
		Resources:   map[string]yarn.LocalResource{},
	}
	env := launch.Environment
	var forTaskManagers []string
	for _, f := range d.files {
		status, uploaded := stored[f]
		if !uploaded {
			status = f.source
		}
		launch.Resources[f.key] = f.resource(status)
		descriptor := d.version.descriptor(f.key, launch.Resources[f.key])
		if f == d.dist {
			env["_FLINK_DIST_JAR"] = descriptor
		}
		if !f.undescribed {
			forTaskManagers = append(forTaskManagers, descriptor)
		}
	}
	env["_CLIENT_SHIP_FILES"] = strings.Join(forTaskManagers, ";") // on every OS
	env["_CLIENT_HOME_DIR"] = d.home.String()
	env["_APP_ID"] = d.submission.ID.String()
	// Flink's client percent-encodes this one, but the JobManager deletes it without decoding.
	env["_FLINK_YARN_FILES"] = d.stagingDir(d.submission.ID).String()
	env["HADOOP_USER_NAME"] = c.identity.User
	if !c.identity.Proxied() {
		env["HADOOP_USER_NAME"] = cmp.Or(c.identity.Principal, c.identity.User)
	}
	d.describeLogin(launch)
	c.setClassPaths(env, d.classPath)
	if d.version.AtLeast(1, 15) {
		env["FLINK_OPT_DIR"] = "./opt"
	}
	if d.version.AtLeast(1, 16) {
		env["FLINK_LIB_DIR"] = "./lib"
	}
	if home := d.config.Get("env.java.home"); home != "" && d.version.AtLeast(2, 0) {
		env["JAVA_HOME"] = home
	}
	launch.ACLs = accessLists(d.config)
	return launch
}

func accessLists(config *Config) map[yarn.Access]string {
	lists := map[yarn.Access]string{}
	for access, key := range map[yarn.Access]string{yarn.ViewApp: "yarn.view.acls", yarn.ModifyApp: "yarn.modify.acls"} {
		if list := config.Get(key); list != "" {
			lists[access] = list
		}
	}
	return lists
}

// setClassPaths is where Flink's client goes wrong on Windows: it writes for its own OS, and not for the node's.
func (c *Client) setClassPaths(env map[string]string, flink []string) {
	separator, variable := ":", "$%s"
	if c.mimicWindows {
		separator, variable = ";", "%%%s%%"
	}
	hadoop := []string{fmt.Sprintf(variable, "HADOOP_CONF_DIR")}
	for _, part := range []string{"common", "hdfs", "yarn"} {
		jars := fmt.Sprintf(variable, "HADOOP_"+strings.ToUpper(part)+"_HOME") + "/share/hadoop/" + part
		hadoop = append(hadoop, jars+"/*", jars+"/lib/*")
	}
	if chosen := c.site.Reader().Strings("yarn.application.classpath"); len(chosen) > 0 {
		hadoop = chosen
	}
	env["_FLINK_CLASSPATH"] = strings.Join(flink, separator) + separator // TaskManagers get theirs from this
	entries := append([]string{env["_FLINK_CLASSPATH"]}, hadoop...)
	if own, ok := env["CLASSPATH"]; ok {
		entries = append([]string{own}, entries...)
	}
	env["CLASSPATH"] = strings.Join(entries, separator)
}

func (f *file) resource(status fs.Status) yarn.LocalResource {
	if f.public {
		return staging.Resource(status, f.kind, yarn.Public)
	}
	return staging.Resource(status, f.kind, yarn.Application)
}

func (v Version) hasJSONDescriptors() bool { return v.AtLeast(1, 19) }

// descriptor tells the JobManager of a file (YarnLocalResourceDescriptor). Each form is the only one that its versions read.
func (v Version) descriptor(key string, r yarn.LocalResource) string {
	if !v.hasJSONDescriptors() {
		return fmt.Sprintf("YarnLocalResourceDescriptor{key=%s, path=%s, size=%d, modificationTime=%d, visibility=%s, type=%s}",
			key, r.URL, r.Size, r.Timestamp, r.Visibility, r.Type)
	}
	escape := func(text string) string { return strings.ReplaceAll(text, "'", `\u0027`) }
	return fmt.Sprintf("{'resourceKey':'%s','path':'%s','size':%d,'modificationTime':%d,'visibility':'%s','resourceType':'%s'}",
		escape(key), escape(r.URL.String()), r.Size, r.Timestamp, r.Visibility, r.Type)
}

// checkShippable refuses a name that would not reach the JobManager whole. Descriptors are joined by semicolons, and
// the node puts them between double quotes in a shell script.
func (v Version) checkShippable(name string) error {
	if strings.ContainsAny(name, ";\"$`\\") || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, "{{") {
		return fmt.Errorf("%q holds one of ; \" $ ` \\ {{ or a control character, which the container's script would not pass on", name)
	}
	if !v.hasJSONDescriptors() && strings.Contains(name, " ") {
		return fmt.Errorf("%q holds a space, with which Flink %s cannot start TaskManagers (1.19 can)", name, v)
	}
	return nil
}
