package catalog

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFullNamesParseToTheirBareParts(t *testing.T) {
	for ref, want := range map[Ref][]string{
		{Catalog, "a:b"}:                     {"a:b"},
		{Schema, "lake.eu:retail"}:           {"lake", "eu", "retail"},
		{Schema, `lake."eu:retail"`}:         {"lake", "eu:retail"},
		{Topic, `kafka.main."orders.v1"`}:    {"kafka", "main", "orders.v1"},
		{Table, `c.s."say ""hi"""`}:          {"c", "s", `say "hi"`},
		{Column, `c.x:y.at 12:00.two words`}: {"c", "x", "y", "at 12:00", "two words"},
	} {
		path, err := ref.Path()
		if err != nil || !slices.Equal(path.Parts, want) || path.FullName() != ref.FullName {
			t.Errorf("%v gave %q, written %s (%v); want %q", ref, path.Parts, path.FullName(), err, want)
		}
	}
}

func TestMalformedFullNameIsRefusedWithItsCause(t *testing.T) {
	for fullName, want := range map[string]string{
		"c.s":                                   "has 2 parts",
		"c.s.t.v1":                              "quote a part",
		"c..t":                                  "schema name is empty",
		`c.s."t`:                                "lacks a closing quote",
		`c.s."t"x`:                              "after a closing quote",
		`c.s.a"b`:                               "quote inside",
		"c. s.t":                                "space",
		"c.s.a\x00b":                            "control character",
		"c.s.\xff":                              "UTF-8",
		"c.s." + strings.Repeat("é", 256):       "longer than 255",
		"c." + strings.Repeat("s:", 16) + "s.t": "17 levels",
	} {
		if _, err := (Ref{Table, fullName}).Path(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v; want an error with %q", fullName, err, want)
		}
	}
}

func TestEveryPathSurvivesBeingWrittenAndRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objectType := rapid.SampledFrom(ObjectTypes()).Draw(t, "type")
		parts := rapid.SliceOfN(rapid.StringMatching(`[a.:"é]{1,4}`), objectType.parts(), objectType.parts()+2).Draw(t, "parts")
		if objectType == Catalog {
			parts = parts[:1]
		}
		path, err := Path{objectType, parts}.Ref().Path()
		if err != nil || !slices.Equal(path.Parts, parts) {
			t.Fatalf("came back as %q (%v)", path.Parts, err)
		}
	})
}

func TestFoldIgnoresCaseAndNormalFormOnly(t *testing.T) {
	for a, b := range map[string]string{"Orders": "oRDERS", "Café": "CAFE\u0301", "Straße": "STRASSE", "ΟΔΟΣ": "οδος", "\u212a": "k", "Ꭰ": "ꭰ"} {
		if Fold(a) != Fold(b) || Fold(Fold(a)) != Fold(a) {
			t.Errorf("%q folds to %q, and %q to %q", a, Fold(a), b, Fold(b))
		}
	}
	if Fold("café") == Fold("cafe") {
		t.Error("an accent was folded away")
	}
}

func FuzzFullName(f *testing.F) {
	for _, seed := range []string{"c.s.t", `c."a:b":c."say ""hi"""`, `c.s."`, "c..", "c.é:\xff.t"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, fullName string) {
		path, err := Ref{Table, fullName}.Path()
		if err != nil {
			if CodeOf(err) == Internal {
				t.Fatalf("the error has no code: %v", err)
			}
			return
		}
		if again, err := path.Ref().Path(); err != nil || !slices.Equal(again.Parts, path.Parts) {
			t.Fatalf("%q came back as %q (%v)", path.Parts, again.Parts, err)
		}
	})
}
