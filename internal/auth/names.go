package auth

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const rulesKey = "hadoop.security.auth_to_local"

// shortName maps a principal to a user by the first rule that applies (KerberosName).
func shortName(principal, defaultRealm, rules string) (string, error) {
	name, realm, _ := strings.Cut(principal, "@")
	parts := append([]string{realm}, strings.Split(name, "/")...)
	grammar := regexp.MustCompile(`^\s*(?:DEFAULT|RULE:\[(\d+):([^\]]*)](?:\(([^)]*)\))?(?:s/([^/]*)/([^/]*)/(g)?)?)/?(L)?`)
	for rules = cmp.Or(strings.TrimSpace(rules), "DEFAULT"); rules != ""; {
		m := grammar.FindStringSubmatch(rules)
		if m == nil {
			return "", fmt.Errorf("Invalid rule: %s (%s)", strings.TrimSpace(rules), rulesKey)
		}
		rules = rules[len(m[0]):]
		r := rule{components: m[1], format: m[2], filter: m[3], from: m[4], to: m[5], everywhere: m[6] != ""}
		short, err := r.apply(parts, defaultRealm)
		switch {
		case err != nil:
			return "", fmt.Errorf("Invalid rule: %s (%s): %w", strings.TrimSpace(m[0]), rulesKey, err)
		case strings.ContainsAny(short, "/@"):
			return "", fmt.Errorf("Non-simple name %s after auth_to_local rule %s", short, strings.TrimSpace(m[0]))
		case short != "" && m[7] != "":
			return strings.ToLower(short), nil
		case short != "":
			return short, nil
		}
	}
	return "", fmt.Errorf("No rules applied to %s: add one to %s, as on the cluster", principal, rulesKey)
}

// rule is RULE:[components:format](filter)s/from/to/, or with no components DEFAULT.
type rule struct {
	components, format, filter, from, to string
	everywhere                           bool
}

// apply takes the realm and then the principal's components, and returns nothing if the rule does not apply.
func (r rule) apply(parts []string, defaultRealm string) (string, error) {
	if r.components == "" && parts[0] == defaultRealm {
		return parts[1], nil
	}
	if r.components != strconv.Itoa(len(parts)-1) {
		return "", nil
	}
	var fields []string
	for i, part := range parts {
		fields = append(fields, "$"+strconv.Itoa(i), part)
	}
	name := strings.NewReplacer(fields...).Replace(r.format)
	if ok, err := regexp.MatchString("^(?:"+cmp.Or(r.filter, ".*")+")$", name); !ok {
		return "", err
	}
	if r.from == "" {
		return name, nil
	}
	from, err := regexp.Compile(r.from)
	if err != nil {
		return "", err
	}
	to := regexp.MustCompile(`\$(\d)`).ReplaceAllString(r.to, "$${$1}") // Go would take $1x for a group's name
	if r.everywhere {
		return from.ReplaceAllString(name, to), nil
	}
	at := from.FindStringSubmatchIndex(name)
	if at == nil {
		return name, nil
	}
	return name[:at[0]] + string(from.ExpandString(nil, to, name, at)) + name[at[1]:], nil
}
