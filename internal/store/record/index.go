package record

import (
	"math"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// These rows are worked out from the change records in the background, a run of revisions at a time, so a
// write does not pay for them. They are never rewritten, and have no past. Readers go through the changes after
// the last run themselves. A store of format 1 gets them in the same way, once it has been upgraded.

// Indexed is the key of the last revision that is indexed.
func Indexed() Key[int64] { return Prefix[int64]("indexed").entry("") }

// An ItemRef is one item of one revision.
type ItemRef struct {
	Revision int64 `json:"r"`
	Index    int   `json:"i,omitempty"`
}

// A Topic is what changes can be looked up by: the id of a thing, or an author.
type Topic string

// ByAuthor returns the topic of an author's changes.
func ByAuthor(name string) Topic { return Topic(strconv.Quote(name)) }

// IsAuthor tells the topic of an author from that of a thing.
func (t Topic) IsAuthor() bool { return strings.HasPrefix(string(t), `"`) }

// About starts the items about a topic. Each row has those of one run. Rows and items are newest first.
func About(topic Topic) Prefix[[]ItemRef] { return prefix[[]ItemRef]("about", topic) }

// RunPosition returns what follows About in the key of the run that starts with a revision.
func RunPosition(first int64) string { return numberPart(math.MaxInt64 - first) }

// AboutInRun is the key of the items about a topic in the run that starts with a revision.
func AboutInRun(topic Topic, first int64) Key[[]ItemRef] {
	return About(topic).entry(RunPosition(first))
}

// Renamed is the key of the objects that got a name, or a column, in a run.
func Renamed(run string) Key[[]catalog.ID] { return Prefix[[]catalog.ID]("renamed" + sep).entry(run) }

// GramBuckets is how many buckets the pieces of names are hashed into.
const GramBuckets = 4096

// Grams starts a row for each run, with a bit for each of its Renamed. The bit
// is set if the object's name, or one of its columns', has a piece in the bucket.
func Grams(bucket int) Prefix[[]byte] { return prefix[[]byte]("gram", strconv.Itoa(bucket)) }

// GramsInRun is the key of one of those rows.
func GramsInRun(bucket int, run string) Key[[]byte] { return Grams(bucket).entry(run) }

// GramLength is the most bytes of a piece. Shorter ones are indexed too, for short searches.
const GramLength = 3

// BucketOf hashes a piece of a folded name.
func BucketOf(piece string) int {
	const prime = 16777619
	hash := uint32(len(piece))
	for i := range len(piece) {
		hash = (hash ^ uint32(piece[i])) * prime
	}
	return int((hash ^ hash>>15) % GramBuckets)
}
