package fs

import (
	"context"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const xattrCreateOrReplace = 1 | 2

// xattrNamespaces is in the order of their numbers on the wire.
func xattrNamespaces() []string { return []string{"user", "trusted", "security", "system", "raw"} }

// XAttrs gives the named extended attributes, such as user.origin, or with no names all that the user may see.
func (c *Client) XAttrs(ctx context.Context, p Path, names ...string) (map[string][]byte, error) {
	request := new(hdfspb.XAttrsRequest)
	for _, name := range names {
		attribute, err := xattrToWire(name, nil)
		if err != nil {
			return nil, err
		}
		request.Xattrs = append(request.Xattrs, attribute)
	}
	response, err := c.xattrCall(ctx, p, "getXAttrs", request)
	attributes := map[string][]byte{}
	for _, attribute := range response.GetXattrs() {
		if number := int(attribute.GetNamespace()); number >= 0 && number < len(xattrNamespaces()) {
			attributes[xattrNamespaces()[number]+"."+attribute.GetName()] = attribute.Value
		}
	}
	return attributes, err
}

// SetXAttr sets an extended attribute.
func (c *Client) SetXAttr(ctx context.Context, p Path, name string, value []byte) error {
	attribute, err := xattrToWire(name, value)
	if err == nil {
		_, err = c.xattrCall(ctx, p, "setXAttr", &hdfspb.XAttrsRequest{
			Xattrs: []*hdfspb.XAttr{attribute}, Flags: new(uint32(xattrCreateOrReplace)),
		})
	}
	return err
}

// RemoveXAttr removes an extended attribute.
func (c *Client) RemoveXAttr(ctx context.Context, p Path, name string) error {
	attribute, err := xattrToWire(name, nil)
	if err == nil {
		_, err = c.xattrCall(ctx, p, "removeXAttr", &hdfspb.XAttrsRequest{Xattrs: []*hdfspb.XAttr{attribute}})
	}
	return err
}

func (c *Client) xattrCall(ctx context.Context, p Path, method string, request *hdfspb.XAttrsRequest) (*hdfspb.XAttrsResponse, error) {
	n, p, err := c.onHDFS(ctx, p, method)
	if err != nil {
		return nil, err
	}
	request.Path = &p.Path
	response := new(hdfspb.XAttrsResponse)
	return response, n.call(ctx, p, method, request, response)
}

func xattrToWire(name string, value []byte) (*hdfspb.XAttr, error) {
	prefix, rest, dotted := strings.Cut(name, ".")
	namespace := slices.Index(xattrNamespaces(), strings.ToLower(prefix))
	switch {
	case !dotted || namespace < 0:
		return nil, exception.IllegalArgument.Errorf(
			"An XAttr name must be prefixed with user/trusted/security/system/raw, followed by a '.'")
	case rest == "":
		return nil, exception.IllegalArgument.Errorf("XAttr name cannot be empty.")
	}
	return &hdfspb.XAttr{Namespace: new(int32(namespace)), Name: &rest, Value: value}, nil
}
