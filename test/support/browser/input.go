package browser

import (
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Click clicks the first visible, enabled button, link, summary, checkbox or radio button with
// just this name. While a modal dialog is open, only its controls count, here and for fields.
func (p *Page) Click(name string) {
	p.t.Helper()
	p.ClickNth(name, 0)
}

// ClickNth is Click for one of several controls with the same name, counted from 0.
func (p *Page) ClickNth(name string, n int) {
	p.t.Helper()
	point := ask[[2]float64](p, "aim", name, strconv.Itoa(n))
	p.do("clicking "+name, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, point[0], point[1]), chromedp.MouseClickXY(point[0], point[1]))
}

// Fill replaces the text of the first field with a label, and leaves the focus there.
func (p *Page) Fill(label, text string) {
	p.t.Helper()
	p.FillNth(label, 0, text)
}

// FillNth is Fill for one of several fields with the same label, counted from 0.
func (p *Page) FillNth(label string, n int, text string) {
	p.t.Helper()
	ask[bool](p, "selectText", label, strconv.Itoa(n))
	if text == "" {
		p.Press("Backspace")
		return
	}
	p.do("filling "+label, command(input.InsertText, input.InsertTextParams{Text: text}))
}

// Value returns what the first field or select with a label holds.
func (p *Page) Value(label string) string {
	p.t.Helper()
	return ask[string](p, "value", label)
}

// Choose picks an option of the first select with a label. Its events come from a script,
// as the list of options is no part of the page.
func (p *Page) Choose(label, option string) {
	p.t.Helper()
	p.ChooseNth(label, 0, option)
}

// ChooseNth is Choose for one of several selects with the same label, counted from 0.
func (p *Page) ChooseNth(label string, n int, option string) {
	p.t.Helper()
	ask[bool](p, "choose", label, strconv.Itoa(n), option)
}

var modifiers = map[string]kb.Modifier{"Shift": kb.ModifierShift, "Control": kb.ModifierCtrl, "Alt": kb.ModifierAlt, "Meta": kb.ModifierMeta}

// Press presses keys in turn. A key is a character, or a name such as Enter, Space, ArrowDown or Shift+Tab.
func (p *Page) Press(keys ...string) {
	p.t.Helper()
	for _, name := range keys {
		var held kb.Modifier
		for {
			prefix, rest, _ := strings.Cut(name, "+")
			if modifiers[prefix] == 0 || rest == "" {
				break
			}
			held, name = held|modifiers[prefix], rest
		}
		key := keyNamed(name)
		if key == nil {
			p.t.Fatalf("there is no key %q; use a character, or a name as in KeyboardEvent.key", name)
			return
		}
		if key.Shift {
			held |= kb.ModifierShift
		}
		up := input.DispatchKeyEventParams{Type: kb.KeyUp, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: int64(held)}
		down := up
		down.Type = kb.KeyDown
		// Text that goes with the key's own event is dropped if the page prevents its default.
		if key.Print && held&^kb.ModifierShift == 0 {
			down.Text, down.UnmodifiedText = key.Text, key.Unmodified
		}
		p.do("pressing "+name, command(input.DispatchKeyEvent, down), command(input.DispatchKeyEvent, up))
	}
}

func keyNamed(name string) *kb.Key {
	if name == "Space" {
		name = " "
	}
	for _, key := range kb.Keys {
		if key.Key == name {
			return key
		}
	}
	return nil
}
