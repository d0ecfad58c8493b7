package fs

import (
	"context"
	"fmt"

	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/token"
)

// tokenIssuer is a store whose containers need a token under Kerberos.
type tokenIssuer interface {
	// delegationToken returns nil if the server has no security.
	delegationToken(ctx context.Context, renewer string) (*token.Token, error)
}

// DelegationTokens gets a token from each file system among the paths, with which containers act as the user there.
// The renewer is the ResourceManager's principal, or empty for tokens that nobody renews. The result is in Hadoop's
// token storage format, as yarn.LaunchContext takes it. Without Kerberos it holds no token.
func (c *Client) DelegationTokens(ctx context.Context, renewer string, paths ...Path) ([]byte, error) {
	var credentials token.Credentials
	asked := map[Path]bool{}
	for _, p := range paths {
		root := canonicalRoot(c.Qualify(p))
		if asked[root] || !c.identity.Kerberized() {
			continue
		}
		asked[root] = true
		s, p, err := c.resolve(ctx, p)
		if err != nil {
			return nil, err
		}
		if issuer, ok := s.(tokenIssuer); ok {
			issued, err := issuer.delegationToken(ctx, renewer)
			if err != nil {
				return nil, fmt.Errorf("get a delegation token for %s: %w", rootOf(p), err)
			} else if issued != nil {
				credentials.AddToken(issued.Service, *issued)
			}
		}
	}
	return credentials.Marshal(), nil
}

func (n *nameNode) delegationToken(ctx context.Context, renewer string) (*token.Token, error) {
	service, err := n.client.tokenService(ctx, n.authority)
	if held := n.client.identity.Token(auth.NameNodeToken, service); held != nil || err != nil {
		return held, err // a NameNode issues no token to one who logs in with a token
	}
	var response rpcpb.DelegationResponse
	if err := n.rpc.Call(ctx, "getDelegationToken", &rpcpb.DelegationRequest{Renewer: &renewer}, &response); err != nil || response.Token == nil {
		return nil, err
	}
	issued := token.FromProto(response.Token)
	issued.Service = service
	return &issued, nil
}

// tokenService is the name under which a container's HDFS client looks for its token.
func (c *Client) tokenService(ctx context.Context, authority string) (string, error) {
	if service := withoutDefaultPort(authority); c.conf.Get("dfs.ha.namenodes."+service) != "" {
		return "ha-hdfs:" + service, nil
	}
	return c.identity.TokenService(ctx, withDefaultPort(authority))
}
