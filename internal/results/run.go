// Package results defines what a run stores, and stores it.
//
// The struct tags of the row types are the column table: they give each column
// its name, label, unit, better direction and description, for Parquet, JSON,
// tables, charts and the data dictionary alike. A nil pointer or an empty string
// is null. A column never changes its meaning.
package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// FormatVersion is the version of the run folder that this build writes.
const FormatVersion = 1

// Statuses of a run, and of a profile within it.
const (
	Complete   = "complete"
	Unfinished = "unfinished"
	Failed     = "failed"
	Skipped    = "skipped"
)

// Sources of a run's figures.
const (
	Measured  = "measured"
	Imported  = "imported"
	Simulated = "simulated"
	// Predicted is that of a prediction's card, which is never stored.
	Predicted = "predicted"
)

// GenericEngine is the engine of a server that was not recognised.
const GenericEngine = "openai"

// Setup is what was measured. Runs of equal setups are one row of a leaderboard.
type Setup struct {
	Model     string `json:"model" label:"Model" doc:"The model's repository, or the name that the server gives it."`
	Revision  string `json:"revision" label:"Revision" doc:"The model's commit, or the SHA-256 of its file."`
	Precision string `json:"precision" label:"Precision" doc:"The weights' number format, such as bf16, fp8 or q8_0."`
	Hardware  string `json:"hardware" label:"Hardware" doc:"The hardware's name in the plan or on the command line, or else the GPU's own name."`
	GPUCount  *int   `json:"gpu_count" label:"GPUs" doc:"GPUs that the server had, over all replicas."`
	Engine    string `json:"engine" label:"Engine" doc:"The serving engine."`
	Settings  string `json:"settings" label:"Settings" doc:"The engine's other settings, as a JSON object."`
	MaxLen    *int   `json:"max_len" label:"Max model length" unit:"tokens" doc:"The longest prompt plus output that the server takes."`
	Thinking  *bool  `json:"thinking" label:"Thinking mode" doc:"Whether thinking was asked for. Null leaves it to the model."`
	Slots     *int   `json:"slots" label:"Slots" doc:"Requests that the engine runs at once, where it says, over all replicas."`
	TP        *int   `json:"tp" label:"TP" doc:"Tensor-parallel width."`
	PP        *int   `json:"pp" label:"PP" doc:"Pipeline-parallel depth."`
	DP        *int   `json:"dp" label:"DP" doc:"Data-parallel replicas."`
	EP        *int   `json:"ep" label:"EP" doc:"Expert-parallel width."`
	Replicas  *int   `json:"replicas" label:"Replicas" doc:"Servers behind the router, each with its own metrics page. Null for one, or where they were not named."`
	Body      string `json:"body" label:"Request changes" doc:"The fields that the plan adds to every request, as a JSON object. One that is null is left out."`

	Labels      map[string]string `json:"labels" label:"Labels" doc:"The user's own labels, as a JSON object."`
	PathDigest  string            `json:"path_digest" label:"Path digest" doc:"A digest of the weights' path, of which only the last part is published."`
	Unpublished string            `json:"unpublished" label:"Unpublished" doc:"A salted digest of the launch's variables, flags' values and URLs that are not published. Credentials do not count."`
}

// ReplicaCount is 1 where the setup names none.
func (s Setup) ReplicaCount() int { return max(1, OrZero(s.Replicas)) }

// Key is equal for equal setups. It is derived on reading and never stored.
func (s Setup) Key() string { return string(MarshalRow(s)) }

// ID names the setup in addresses and in published tables. It never changes for a setup.
func (s Setup) ID() string { return Checksum(Identity(s))[:setupIDLength] }

// setupIDLength keeps the ids of a large site apart.
const setupIDLength = 12

// Run is the one row of run.parquet.
type Run struct {
	RunID         string `json:"run_id" label:"Run" doc:"The run's id: UTC time, a slug and a random suffix."`
	FormatVersion int    `json:"format_version" doc:"Version of the run folder's format."`
	Status        string `json:"status" label:"Status" doc:"complete, unfinished or failed."`
	Error         string `json:"error" doc:"Why the run failed."`
	Source        string `json:"source" label:"Source" doc:"measured, imported or simulated."`
	Pair          string `json:"pair" doc:"The pair's name in the plan."`
	Publish       *bool  `json:"publish" doc:"False keeps the run off the site."`
	StartedAt     string `json:"started_at" label:"Run date" doc:"When the run began, in UTC, as RFC 3339."`
	Setup
	EngineVersion string        `json:"engine_version" label:"Engine version" doc:"As the live server reports it."`
	LaunchCommand string        `json:"launch_command" label:"Launch command" doc:"The command that started the server, quoted for a shell."`
	StartupS      *float64      `json:"startup_s" label:"Start-up time" unit:"s" doc:"From launch until the server was ready."`
	KVCacheTokens *int          `json:"kv_cache_tokens" label:"KV cache" unit:"tokens" doc:"Tokens that the KV cache holds, over all replicas."`
	GPU           string        `json:"gpu" label:"GPU" doc:"The GPU's name in the plan."`
	GPUName       string        `json:"gpu_name" label:"GPU" doc:"The GPU's name as its driver gives it."`
	Driver        string        `json:"driver" label:"Driver" doc:"The GPU driver's version."`
	CUDA          string        `json:"cuda" label:"CUDA" doc:"The CUDA version that the driver supports."`
	Machine       string        `json:"machine" label:"Machine" doc:"The provider and machine type, as the plan describes them."`
	Spot          *bool         `json:"spot" label:"Spot" doc:"Whether the price is a spot price."`
	ExamplePrice  *bool         `json:"example_price" label:"Example price" doc:"Whether the price is only an example, and no offer for this machine."`
	PricePerHour  *float64      `json:"price_per_hour" label:"Price" unit:"USD/h" doc:"The price of the whole hardware entry."`
	TokenPrice    TokenPrice    `json:"token_price" label:"Token price" doc:"An API's price."`
	PriceDate     string        `json:"price_date" label:"Price date" doc:"The day on which the price held."`
	SLO           string        `json:"slo" label:"SLO" doc:"The limits that the run was measured under."`
	Profiles      []ProfileNote `json:"profiles" doc:"Each profile's protocol, window, SLO and status, as JSON."`
	GitCommit     string        `json:"git_commit" label:"Git commit" doc:"The commit of the plan's repository, with -dirty if the plan differed from it."`
	Tool          string        `json:"tool" label:"Measured with" doc:"The program that took the measurements, and its version."`
	Credit        string        `json:"credit" label:"Credit" doc:"Who measured the run, and under which licence its figures are used. Null for the site's owner."`
	ImportedAt    string        `json:"imported_at" doc:"When a run with a credit was imported, in UTC. It says which contributor was first."`
	PlanDigest    string        `json:"plan_digest" doc:"A digest of the plan, in runs of earlier releases. It is null in new ones."`
	EarlierPlans  []string      `json:"earlier_plans" doc:"The digests of the plans that such a run had finished before, as a JSON list."`
	Note          string        `json:"note" label:"Note" doc:"The publisher's remark on the run."`
	Retracted     string        `json:"retracted" label:"Retracted" doc:"Why the run was withdrawn. Such a run is on no leaderboard."`
	Accepted      string        `json:"accepted" label:"Accepted" doc:"Why the run passes the nightly gate, though it may be worse. Later runs are held to it."`
	Edits         []Edit        `json:"edits" doc:"The changes made to this row after the run was measured, as a JSON list."`
	// Checksums lets a reader trust the small tables without opening the large ones.
	Checksums map[string]string `json:"checksums" doc:"SHA-256 of each other file of the run, as a JSON object."`
}

// JoinedAt is when the run came to be stored. It is empty for an undated import of an earlier release.
func (r Run) JoinedAt() string { return cmp.Or(r.ImportedAt, r.StartedAt) }

// ProfileNote says how a profile was measured, and how far that got.
type ProfileNote struct {
	Name     string   `json:"name"`
	Protocol Protocol `json:"protocol"`
	Window   Window   `json:"window"`
	SLO      string   `json:"slo"`
	Status   string   `json:"status"`
	// Reason says why the profile was skipped or failed, or why its search ended early.
	Reason string `json:"reason"`
}

// Covers reports whether the level was measured as the note describes.
func (n ProfileNote) Covers(l Level) bool {
	return l.Profile == n.Name && l.Protocol == n.Protocol && reflect.DeepEqual(l.Window, n.Window)
}

// SetProfile adds a note, in place of any with the same name and protocol.
// A complete one of another window stays until the new one is complete too.
func (r *Run) SetProfile(note ProfileNote) {
	replaced := func(n ProfileNote) bool {
		if n.Name != note.Name || n.Protocol != note.Protocol {
			return false
		}
		sameWindow := reflect.DeepEqual(n.Window, note.Window)
		moreComplete := n.Status == Complete && note.Status != Complete
		return sameWindow || !moreComplete
	}
	i := slices.IndexFunc(r.Profiles, replaced)
	if i < 0 {
		r.Profiles = append(r.Profiles, note)
		return
	}
	kept := slices.DeleteFunc(r.Profiles, replaced)
	r.Profiles = slices.Insert(kept, i, note)
}

// SettingsMap decodes the settings column.
func (s Setup) SettingsMap() map[string]string {
	var decoded map[string]any
	err := json.Unmarshal([]byte(s.Settings), &decoded)
	if err != nil && s.Settings != "" {
		return map[string]string{"settings": s.Settings}
	}
	settings := map[string]string{}
	for name, value := range decoded {
		settings[name] = fmt.Sprint(value)
	}
	return settings
}
