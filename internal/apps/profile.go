// Package apps holds what chartmend knows of each app: how to recognise it, where
// its config is, what it listens on and how it reloads. The knowledge is data, one
// YAML file for each app, and users can add to it in the same format.
package apps

// A Profile describes an app, or one build of an app. A Set gives each a Layout.
type Profile struct {
	// Name is how targets, the annotation and extends refer to the profile. The name
	// of a built-in profile replaces that profile.
	Name string `json:"name" jsonschema:"required"`

	// Extends names the profile that this one starts from. Sections are merged key
	// by key, and lists and layout are replaced. Images and tags are inherited only
	// by a profile that extends its own name.
	Extends string `json:"extends,omitempty"`

	// Title is the app's name within a sentence. The default is name.
	Title string `json:"title,omitempty"`

	// Images are repositories, such as library/nginx. They match in any registry.
	Images []string `json:"images,omitzero"`

	// Tags are patterns, such as v2.*, of which the image's tag must match one.
	Tags []string `json:"tags,omitzero"`

	// Programs are the names of the app's executable, the usual one first.
	Programs []string `json:"programs,omitzero"`

	// Subcommand is the argument that selects the app in an image that holds several.
	Subcommand string `json:"subcommand,omitempty"`

	// Config says which files the app reads.
	Config Config `json:"config,omitzero"`

	// Listeners says which ports the app opens for HTTP and websockets.
	Listeners *Listeners `json:"listeners,omitempty"`

	// Reload says how the app comes to read its files again.
	Reload Reload `json:"reload,omitzero"`

	// Layout describes the images.
	Layout *Layout `json:"layout,omitempty"`
}

// Config says where an app's config is, and how the config names further files.
// A file that is not reached this way counts as read only at start-up.
type Config struct {
	// Flags are the flags that name the config: a file, a directory or a pattern. The last one wins.
	Flags []string `json:"flags,omitzero"`

	// Repeats says that every one of the flags counts, and may hold a list with commas.
	Repeats bool `json:"repeats,omitempty"`

	// Positional says that an argument which is a path names the config.
	Positional bool `json:"positional,omitempty"`

	// From is where else the config may be named, if no flag does.
	From Setting `json:"from,omitzero"`

	// Default is the config if nothing names one. It may use $(VARIABLE).
	Default []string `json:"default,omitzero"`

	// Startup lists files of settings that the app reads once.
	Startup []string `json:"startup,omitzero"`

	// Dir moves the directory of the relative paths in default and startup from layout.configDir.
	Dir Setting `json:"dir,omitzero"`

	// OptionFlag is a flag that takes NAME=VALUE, which then counts as --NAME=VALUE.
	OptionFlag string `json:"optionFlag,omitempty"`

	// Syntax says how to split the config into directives. Without one, it names no files.
	Syntax Syntax `json:"syntax,omitempty" jsonschema:"enum=lines,enum=semicolons,enum=words,enum=yaml"`

	// Extensions are those of the files that count as config in a directory.
	Extensions []string `json:"extensions,omitzero"`

	// RelativeTo is where a relative path in the config starts: at the main config,
	// at the file that holds it, or in layout.configDir. Without it, none is followed.
	RelativeTo string `json:"relativeTo,omitempty" jsonschema:"enum=main,enum=file,enum=configDir"`

	// Includes are the directives that name more config.
	Includes []string `json:"includes,omitzero"`

	// Rereads are the directives that name other files which a reload reads again.
	Rereads []string `json:"rereads,omitzero"`

	// Serves are the directives that name files or directories which are read at each use.
	Serves []string `json:"serves,omitzero"`

	// NoSymlinks are the directives whose files must not be symbolic links.
	NoSymlinks []string `json:"noSymlinks,omitzero"`

	// Movable says that the config works from any directory, so that a subPath can
	// be replaced by a mount elsewhere.
	Movable bool `json:"movable,omitempty"`
}

// A Setting is one of an app's options, in each place that can set it. The first place that does wins.
type Setting struct {
	// Flags are its spellings on the command line.
	Flags []string `json:"flags,omitzero"`

	// Env lists its variables.
	Env []string `json:"env,omitzero"`

	// Directive is its name in the config. Enclosing blocks go in front, as in
	// http/tls; a leading slash anchors it at the top, and * is a wildcard.
	Directive string `json:"directive,omitempty"`
}

// A Condition holds if a setting is on, or has one of some values, or if a path is mounted.
type Condition struct {
	Setting

	// Is lists the values for which it holds.
	Is []string `json:"is,omitzero"`

	// Mounted is a path at or below which a ConfigMap or Secret is mounted.
	Mounted string `json:"mounted,omitempty"`

	// Reason tells the user why the app cannot reload.
	Reason string `json:"reason,omitempty"`
}

// A Mechanism is a way to bring a change to an app.
type Mechanism string

// The mechanisms, best first.
const (
	ByWatch   Mechanism = "watch"
	ByPost    Mechanism = "post"
	BySignal  Mechanism = "signal"
	ByRestart Mechanism = "restart"
)

// Reload says how an app comes to read its config again.
type Reload struct {
	// By is the mechanism: watch if the app watches its own files, post or signal if a sidecar
	// must tell it, and restart if it cannot reload.
	By Mechanism `json:"by,omitempty" jsonschema:"enum=watch,enum=post,enum=signal,enum=restart"`

	// Reason says why the app must restart.
	Reason string `json:"reason,omitempty"`

	// OnlyNamed says why the app reloads only in a workload that the user names. Empty lifts that.
	OnlyNamed *string `json:"onlyNamed,omitempty"`

	// Since is the first version that can reload, such as "2.1".
	Since string `json:"since,omitempty"`

	// Enable lists the arguments to add. The first is the switch: an app that has it gets none.
	Enable []Argument `json:"enable,omitzero"`

	// Requires lists conditions that must all hold.
	Requires []Condition `json:"requires,omitzero"`

	// Unless lists conditions of which none may hold.
	Unless []Condition `json:"unless,omitzero"`

	// WatchesIf lists conditions under which the app watches its own files after all.
	WatchesIf []Condition `json:"watchesIf,omitzero"`

	// Post says where the app takes its request.
	Post Endpoint `json:"post,omitzero"`

	// Signal says how to signal the app.
	Signal Signal `json:"signal,omitzero"`

	// Note is what whoever turns reloading on should know.
	Note string `json:"note,omitempty"`
}

// An Argument is a flag that reloading needs.
type Argument struct {
	// Arg is the flag, with its value after "=".
	Arg string `json:"arg" jsonschema:"required"`

	// Since leaves it out for an older or unknown version.
	Since string `json:"since,omitempty"`

	// SetBy is where else the same option can be set.
	SetBy Setting `json:"setBy,omitzero"`
}

// An Endpoint is where an app takes an empty POST, and the settings that move it.
type Endpoint struct {
	// Port is the default port.
	Port int `json:"port,omitempty" jsonschema:"minimum=1,maximum=65535"`

	// Path is the request's path.
	Path string `json:"path,omitempty"`

	// Listen sets HOST:PORT.
	Listen Setting `json:"listen,omitzero"`

	// ListenHost sets the host alone.
	ListenHost Setting `json:"listenHost,omitzero"`

	// ListenPort sets the port alone.
	ListenPort Setting `json:"listenPort,omitzero"`

	// PrefixFlag puts a prefix before the path.
	PrefixFlag string `json:"prefixFlag,omitempty"`

	// ExternalFlag takes a URL whose path is the default prefix.
	ExternalFlag string `json:"externalFlag,omitempty"`

	// WebConfigFlag names a file of TLS and authentication settings, in Prometheus's format.
	WebConfigFlag string `json:"webConfigFlag,omitempty"`
}

// The words of a check that stand for something of the container's.
const (
	ProgramWord = "PROGRAM"
	ConfigWord  = "CONFIG"
)

// Signal says how to signal an app.
type Signal struct {
	// Name is the signal. The default is HUP.
	Name string `json:"name,omitempty" jsonschema:"enum=HUP,enum=USR1,enum=USR2"`

	// Process is the process's name, where that is not the program's.
	Process string `json:"process,omitempty"`

	// Check is a command that fails on a bad config. PROGRAM and CONFIG stand for the app's.
	Check []string `json:"check,omitzero"`

	// CheckFlags are those of the app's flags that the check gets too.
	CheckFlags []string `json:"checkFlags,omitzero"`

	// KeepsOldConfig says that the signal does no harm when the config is bad.
	KeepsOldConfig bool `json:"keepsOldConfig,omitempty"`

	// LeavesRoot says that a process started as root changes its user.
	LeavesRoot bool `json:"leavesRoot,omitempty"`
}

// A Layout describes a family of images: what their entrypoint does, and what lies where.
type Layout struct {
	// NoShell says that the images hold no /bin/sh.
	NoShell bool `json:"noShell,omitempty"`

	// User is the UID that the images run as.
	User *int `json:"user,omitempty" jsonschema:"minimum=0"`

	// RunsArgs says that the arguments are run as a command, unless they start with a dash.
	RunsArgs bool `json:"runsArgs,omitempty"`

	// StartScripts are the image's scripts that only start the app, or run their arguments.
	StartScripts []string `json:"startScripts,omitzero"`

	// DefaultArgs are the image's CMD, which any args replace. Without
	// them, no flag is added to a container that has no args.
	DefaultArgs []string `json:"defaultArgs,omitzero"`

	// EntrypointArgs are the flags that the entrypoint adds.
	EntrypointArgs []string `json:"entrypointArgs,omitzero"`

	// ArgsEnv is a variable from which the entrypoint takes flags. Flags are then added there.
	ArgsEnv string `json:"argsEnv,omitempty"`

	// LooseEnv says that the entrypoint sets each directive from the variable of its
	// name, whatever its case, dots and underscores.
	LooseEnv bool `json:"looseEnv,omitempty"`

	// Env holds the defaults of the variables that the profile's paths use.
	Env map[string]string `json:"env,omitzero"`

	// ConfigDir is the directory of relative paths.
	ConfigDir string `json:"configDir,omitempty"`

	// RestoresConfig says that the entrypoint copies the image's config into an empty volume.
	RestoresConfig bool `json:"restoresConfig,omitempty"`

	// ImageIncludes are the paths that the image's own config includes.
	ImageIncludes []string `json:"imageIncludes,omitzero"`

	// ImageServes are the directories that the image's own config serves.
	ImageServes []string `json:"imageServes,omitzero"`

	// CopiesFrom lists the paths from which the entrypoint copies the config. The
	// app is pointed at the first that is mounted.
	CopiesFrom []string `json:"copiesFrom,omitzero"`

	// Renders maps a directory of templates or scripts to the one that the entrypoint then writes in.
	Renders map[string]string `json:"renders,omitzero"`

	// ReplaceDirs are the directories that a mount may hide, with those below them.
	ReplaceDirs []string `json:"replaceDirs,omitzero"`

	// Needs are the image's files in replaceDirs that such a mount must supply.
	Needs []string `json:"needs,omitzero"`

	// NeedsUnless is text that, in a line of the mounted config, shows that it takes the place of those files.
	NeedsUnless string `json:"needsUnless,omitempty"`

	// Hides says what a mount on replaceDirs hides, where that is worth saying.
	Hides string `json:"hides,omitempty"`

	// LinkDir holds files that the app needs beside its config, so config is linked into a copy of it.
	LinkDir string `json:"linkDir,omitempty"`

	// CheckDirs are the directories that the check uses though no mounted config names them.
	CheckDirs []string `json:"checkDirs,omitzero"`

	// Checksums maps a chart's annotations to the directory whose ConfigMaps they cover.
	Checksums map[string]string `json:"checksums,omitzero"`
}
