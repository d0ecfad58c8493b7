package webhdfs

import (
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/namespace"
)

// nameNodeOperations are keyed by method and op.
func nameNodeOperations() map[string]operation {
	return map[string]operation{
		"GET OPEN":            (*call).redirectToFile,
		"GET GETFILECHECKSUM": (*call).redirectToFile,
		"POST APPEND":         (*call).redirectToFile,
		"PUT CREATE":          (*call).redirect,

		"GET GETFILESTATUS":         (*call).fileStatus,
		"GET GETFILELINKSTATUS":     (*call).fileStatus,
		"GET LISTSTATUS":            (*call).listAll,
		"GET LISTSTATUS_BATCH":      (*call).listPage,
		"GET GETCONTENTSUMMARY":     (*call).contentSummary,
		"GET GETQUOTAUSAGE":         (*call).quotaUsage,
		"GET GETFILEBLOCKLOCATIONS": (*call).blockLocations,
		"GET GET_BLOCK_LOCATIONS":   (*call).locatedBlocks,
		"GET CHECKACCESS":           needs((*call).checkAccess, "fsaction"),
		"GET GETHOMEDIRECTORY":      func(c *call) (object, error) { return object{"Path": c.home()}, nil },
		"GET GETTRASHROOT":          func(c *call) (object, error) { return object{"Path": c.home() + "/.Trash"}, nil },
		"GET GETDELEGATIONTOKEN":    func(*call) (object, error) { return object{"Token": nil}, nil }, // as without Kerberos
		"GET GETSERVERDEFAULTS":     (*call).serverDefaults,
		"GET GETSTATUS":             (*call).space,

		"PUT MKDIRS":         (*call).mkdirs,
		"PUT RENAME":         needs((*call).rename, "destination"),
		"DELETE DELETE":      (*call).delete,
		"POST CONCAT":        needs((*call).concat, "sources"),
		"POST TRUNCATE":      needs((*call).truncate, "newlength"),
		"PUT SETOWNER":       (*call).setOwner,
		"PUT SETPERMISSION":  (*call).setPermission,
		"PUT SETREPLICATION": (*call).setReplication,
		"PUT SETTIMES":       (*call).setTimes,
		"PUT SETQUOTA":       (*call).setQuota,

		"GET GETXATTRS":        (*call).getXAttrs,
		"GET LISTXATTRS":       (*call).listXAttrs,
		"PUT SETXATTR":         needs((*call).setXAttr, "xattr.name", "flag"),
		"PUT REMOVEXATTR":      needs((*call).removeXAttr, "xattr.name"),
		"GET GETACLSTATUS":     (*call).aclStatus,
		"PUT SETACL":           needs(editACL(namespace.ReplaceACL), "aclspec"),
		"PUT MODIFYACLENTRIES": needs(editACL(namespace.ModifyEntries), "aclspec"),
		"PUT REMOVEACLENTRIES": needs(editACL(namespace.RemoveEntries), "aclspec"),
		"PUT REMOVEDEFAULTACL": editACL(namespace.RemoveDefaultACL),
		"PUT REMOVEACL":        editACL(namespace.RemoveACL),

		"PUT ALLOWSNAPSHOT":                 allowSnapshots(true),
		"PUT DISALLOWSNAPSHOT":              allowSnapshots(false),
		"PUT CREATESNAPSHOT":                (*call).createSnapshot,
		"PUT RENAMESNAPSHOT":                needs((*call).renameSnapshot, "oldsnapshotname", "snapshotname"),
		"DELETE DELETESNAPSHOT":             needs((*call).deleteSnapshot, "snapshotname"),
		"GET GETSNAPSHOTLIST":               (*call).snapshots,
		"GET GETSNAPSHOTTABLEDIRECTORYLIST": (*call).snapshottables,
		"GET GETSNAPSHOTDIFF":               (*call).snapshotDiff,
	}
}

// leftOut reports whether Hadoop has an op that the emulator lacks.
func leftOut(op string) bool {
	return slices.Contains(strings.Fields(`CREATESYMLINK GETLINKTARGET RENEWDELEGATIONTOKEN CANCELDELEGATIONTOKEN GETTRASHROOTS
		SETSTORAGEPOLICY UNSETSTORAGEPOLICY GETSTORAGEPOLICY GETALLSTORAGEPOLICY SATISFYSTORAGEPOLICY SETQUOTABYSTORAGETYPE
		ENABLEECPOLICY DISABLEECPOLICY SETECPOLICY UNSETECPOLICY GETECPOLICY GETECPOLICIES GETECCODECS GETSNAPSHOTDIFFLISTING`), op)
}

// Operations lists the ops that are served.
func Operations() (names []string) {
	for key := range nameNodeOperations() {
		_, name, _ := strings.Cut(key, " ")
		names = append(names, name)
	}
	return names
}
