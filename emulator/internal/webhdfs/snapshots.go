package webhdfs

import "path"

func allowSnapshots(allow bool) operation {
	return func(c *call) (object, error) { return nil, c.ns.AllowSnapshots(c.user, c.path, allow) }
}

func (c *call) createSnapshot() (object, error) {
	created, err := c.ns.CreateSnapshot(c.user, c.path, c.Get("snapshotname"))
	return object{"Path": created}, err
}

func (c *call) renameSnapshot() (object, error) {
	return nil, c.ns.RenameSnapshot(c.user, c.path, c.Get("oldsnapshotname"), c.Get("snapshotname"))
}

func (c *call) deleteSnapshot() (object, error) {
	return nil, c.ns.DeleteSnapshot(c.user, c.path, c.Get("snapshotname"))
}

func (c *call) snapshots() (object, error) {
	snapshots, err := c.ns.Snapshots(c.user, c.path)
	list := []object{}
	for _, s := range snapshots {
		list = append(list, object{
			"snapshotID": s.Number, "deletionStatus": "ACTIVE", "fullPath": path.Join(c.path, ".snapshot", s.Name), "dirStatus": encodeStatus(s.Status),
		})
	}
	return object{"SnapshotList": list}, err
}

func (c *call) snapshottables() (object, error) {
	var list []object
	for _, dir := range c.ns.Snapshottables(c.user) {
		list = append(list, object{
			"snapshotNumber": dir.Snapshots, "snapshotQuota": dir.Limit, "parentFullPath": dir.Parent, "dirStatus": encodeStatus(dir.Status),
		})
	}
	return object{"SnapshottableDirectoryList": list}, nil
}

func (c *call) snapshotDiff() (object, error) {
	from, to := c.Get("oldsnapshotname"), c.Get("snapshotname")
	changes, err := c.ns.Diff(c.user, c.path, from, to)
	kinds, list := map[string]string{"+": "CREATE", "-": "DELETE", "M": "MODIFY", "R": "RENAME"}, []object{}
	for _, change := range changes {
		entry := object{"type": kinds[change.Label], "sourcePath": change.Path}
		if change.Target != "" {
			entry["targetPath"] = change.Target
		}
		list = append(list, entry)
	}
	return object{"SnapshotDiffReport": object{"snapshotRoot": c.path, "fromSnapshot": from, "toSnapshot": to, "diffList": list}}, err
}
