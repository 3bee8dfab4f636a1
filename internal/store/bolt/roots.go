package bolt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"

	"go.etcd.io/bbolt"
)

// bbolt does not export the layout of its pages. They are in the machine's byte order.
type (
	pageHeader struct {
		ID           uint64
		Flags, Count uint16
		Overflow     uint32 // how many more pages it takes
	}
	metaPage struct {
		pageHeader
		Magic, Version, PageSize, MetaFlags   uint32
		Root, Sequence, Freelist, Pages, TxID uint64
		Checksum                              uint64 // FNV-1a, from Magic to TxID
	}
	freelistPage struct {
		pageHeader
		LongCount uint64 // stands in for a Count of 0xFFFF
	}
)

const (
	headerBytes = 16
	summedBytes = 56
	pageIDBytes = 8
	noFreelist  = math.MaxUint64
)

func pagesOf(tx *bbolt.Tx) uint64 { return uint64(tx.Size()) / uint64(tx.DB().Info().PageSize) }

// checkRoots wants both of the pages that commits take turns to write. With one unsound
// bbolt would use the other, and might drop the last commit without a word. A crash
// cannot tear one, as all that counts of it is in one sector.
func checkRoots(tx *bbolt.Tx) error {
	file, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer file.Close()
	pageSize := int64(tx.DB().Info().PageSize)
	for page := range int64(2) {
		var meta metaPage
		sum := fnv.New64a()
		_, sumErr := io.Copy(sum, io.NewSectionReader(file, page*pageSize+headerBytes, summedBytes))
		readErr := binary.Read(io.NewSectionReader(file, page*pageSize, pageSize), binary.NativeEndian, &meta)
		if err := errors.Join(sumErr, readErr); err != nil {
			return err
		}
		if meta.Checksum != sum.Sum64() {
			return fmt.Errorf("page %d does not match its checksum", page)
		}
		if meta.TxID == uint64(tx.ID()) && meta.Freelist != noFreelist {
			if err := checkFreelist(io.NewSectionReader(file, int64(meta.Freelist)*pageSize, pageSize), meta); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkFreelist bounds the two lengths for which bbolt would allocate without a look.
func checkFreelist(page io.Reader, meta metaPage) error {
	var list freelistPage
	if err := binary.Read(page, binary.NativeEndian, &list); err != nil {
		return err
	}
	count := uint64(list.Count)
	pages := uint64(list.Overflow) + 1
	if list.Count == math.MaxUint16 {
		count = list.LongCount
	}
	if meta.Freelist+pages > meta.Pages || count > (pages*uint64(meta.PageSize)-headerBytes)/pageIDBytes {
		return errors.New("its list of free pages is too long")
	}
	return nil
}
