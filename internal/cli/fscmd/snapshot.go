package fscmd

func (s *shell) inFolder(arg string, visit func(item) error) error {
	folder, err := s.remoteDestination(arg)
	switch {
	case err != nil:
		return err
	case !folder.exists:
		return folder.fail(noSuchFile)
	case !folder.IsDir:
		return folder.fail(isNotDirectory)
	}
	return visit(folder)
}

func (s *shell) createSnapshot(args []string) error {
	return s.inFolder(args[0], func(folder item) error {
		snapshot, err := s.files.CreateSnapshot(s.ctx, folder.Path, orDefault(args[1:], "")[0])
		if err == nil {
			s.printf("Created snapshot %s\n", snapshot)
		}
		return err
	})
}

func (s *shell) renameSnapshot(args []string) error {
	return s.inFolder(args[0], func(folder item) error {
		err := s.files.RenameSnapshot(s.ctx, folder.Path, args[1], args[2])
		if err == nil {
			s.printf("Renamed snapshot %s to %s under %s\n", args[1], args[2], folder.Path)
		}
		return err
	})
}

func (s *shell) deleteSnapshot(args []string) error {
	return s.inFolder(args[0], func(folder item) error {
		err := s.files.DeleteSnapshot(s.ctx, folder.Path, args[1])
		if err == nil {
			s.printf("Deleted snapshot %s under %s\n", args[1], folder.Path)
		}
		return err
	})
}
