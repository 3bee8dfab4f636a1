package main

import "github.com/spf13/pflag"

// addEncodingFlag is for every command that reads users' text files.
func addEncodingFlag(flags *pflag.FlagSet, name *string) {
	flags.StringVar(name, "encoding", "", "`name` of the encoding of FILE, such as windows-1251 or shift_jis (default UTF-8)")
}
