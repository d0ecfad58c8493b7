package auth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/token"
)

const (
	tokenFilesKey      = "hadoop.token.files"
	tokenFilesVariable = "HADOOP_TOKEN_FILE_LOCATION"
)

// NameNodeToken is the kind of HDFS's delegation tokens.
const NameNodeToken = "HDFS_DELEGATION_TOKEN"

func commaList(text string) []string {
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// loadTokens reads what YARN gives a container. Like UserGroupInformation, it passes over a file that is missing, and
// lets a later token replace one with the same alias.
func (id *Identity) loadTokens() error {
	for _, name := range commaList(id.settings.Get(tokenFilesKey) + "," + os.Getenv(tokenFilesVariable)) {
		data, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var read token.Credentials
		if err == nil {
			read, err = token.ParseCredentials(data)
		}
		if err != nil {
			return fmt.Errorf("cannot read the token file %s (%s or %s): %w", name, tokenFilesVariable, tokenFilesKey, err)
		}
		for alias, t := range read.Tokens {
			id.held.AddToken(alias, t)
		}
	}
	return nil
}

// Token is the one of that kind that the user holds for a service, or nil. A ResourceManager's names all of its members.
func (id *Identity) Token(kind, service string) *token.Token {
	for _, t := range id.held.Tokens {
		if t.Kind == kind && slices.Contains(commaList(t.Service), service) {
			return &t
		}
	}
	return nil
}

// tokenFor finds the token for the server at an address, whose principal is under the key.
func (id *Identity) tokenFor(ctx context.Context, principalKey, address string) *token.Token {
	kind := map[string]string{
		"dfs.namenode.kerberos.principal": NameNodeToken,
		"yarn.resourcemanager.principal":  "RM_DELEGATION_TOKEN",
		"mapreduce.jobhistory.principal":  "MR_DELEGATION_TOKEN",
	}[principalKey]
	for _, t := range id.held.Tokens {
		if name, replicated := strings.CutPrefix(t.Service, "ha-hdfs:"); replicated && t.Kind == kind && id.isNameNodeOf(name, address) {
			return &t
		}
	}
	service, _ := id.TokenService(ctx, address) // a name that does not resolve has no token
	return id.Token(kind, service)
}

func (id *Identity) isNameNodeOf(nameService, address string) bool {
	return slices.ContainsFunc(commaList(id.settings.Get("dfs.ha.namenodes."+nameService)), func(member string) bool {
		configured, _ := ipc.ParseAddress(strings.TrimSpace(id.settings.Get("dfs.namenode.rpc-address."+nameService+"."+member)), "8020")
		return configured == address
	})
}

// despiteTokens adds to a failure to get a ticket why the user's tokens did not serve.
func (id *Identity) despiteTokens(err error, reason string) error {
	if err == nil || len(id.held.Tokens) == 0 {
		return err
	}
	return fmt.Errorf("%w; of the tokens in %s or %s, %s", err, tokenFilesVariable, tokenFilesKey, reason)
}
