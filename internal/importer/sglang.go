package importer

import (
	"strconv"

	"infercard/internal/results"
)

const sglangTool = "SGLang bench_serving"

// readSGLang reads a line of bench_serving's output file, which began as a copy of vLLM's.
func readSGLang(doc node) (part, error) {
	p, err := readVLLM(doc)
	if err != nil {
		return part{}, err
	}
	l := &p.levels[0]
	l.InFlightMean = doc.at("concurrency").number()
	workload := command{"backend": doc.at("backend").text(), "dataset-name": doc.at("dataset_name").text()}
	for _, key := range []string{"random_input_len", "random_output_len", "random_range_ratio"} {
		workload[flagName(key)] = strconv.FormatFloat(doc.at(key).numberOrZero(), 'f', -1, 64)
	}
	workload.describeWorkload(l, true)

	server := doc.at("server_info")
	p.run = results.Run{Tool: sglangTool, EngineVersion: server.at("version").text()}
	p.run.Model = server.at("model_path").text()
	p.run.TP = server.at("tp_size").count()
	p.run.PP = server.at("pp_size").count()
	p.run.DP = server.at("dp_size").count()
	if p.run.Model != "" {
		p.run.Engine = "sglang"
	}
	return p, nil
}
