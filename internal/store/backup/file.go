package backup

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Save makes a file for its owner's eyes only. It gets its name once write has succeeded
// and all of it is on disk, and takes the place of no other.
func Save(path string, write func(io.Writer) error) error {
	if err := refuseTaken(path); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("cannot write in the folder of %s: %w", path, err)
	}
	defer os.Remove(partial.Name())
	buffered := bufio.NewWriterSize(partial, 256<<10)
	err = write(buffered)
	if err == nil {
		err = errors.Join(buffered.Flush(), partial.Sync())
	}
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link fails if the name has been taken since. Not every file system has links.
	if os.Link(partial.Name(), path) != nil {
		if err := refuseTaken(path); err != nil {
			return err
		}
		if err := os.Rename(partial.Name(), path); err != nil {
			return err
		}
	}
	folder, err := os.Open(filepath.Dir(path))
	if err == nil {
		_ = folder.Sync() // Windows cannot sync a folder
		_ = folder.Close()
	}
	return nil
}

func refuseTaken(path string) error {
	_, err := os.Lstat(path)
	if err == nil {
		return fmt.Errorf("%s exists, and a backup replaces nothing; give another name, or remove it first", path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
