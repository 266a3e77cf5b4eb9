package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

func unusedAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	return listener.Addr().String()
}

// keepRunning starts a server that is killed when the test ends.
func (f *folder) keepRunning(line string) {
	words := strings.Fields(line)
	server := f.launch(testenv.Program(f.t, words[0]), words[1:]...)
	f.t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
		if f.t.Failed() {
			log := server.stderr.String()
			f.t.Logf("%s ended with:\n%s", words[0], log[max(0, len(log)-1000):])
		}
	})
}

// startControlPlane gives the folder's kubectl a real API server and Job controller on loopback, and no node.
func (f *folder) startControlPlane() {
	for _, program := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"} {
		testenv.Program(f.t, program)
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		f.t.Fatal(err)
	}
	block := pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	f.write("accounts.key", string(pem.EncodeToMemory(&block)))
	token := rand.Text()
	f.write("tokens.csv", token+",admin,1,system:masters")
	store, peer, api := unusedAddress(f.t), unusedAddress(f.t), unusedAddress(f.t)
	_, port, _ := net.SplitHostPort(api)
	f.write("kubeconfig", fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: gate}}]
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: certs/apiserver.crt}}]
users: [{name: test, user: {token: %s}}]`, api, token))
	f.env = append(f.env, "HOME="+f.dir, "KUBECONFIG="+filepath.Join(f.dir, "kubeconfig"))

	f.keepRunning(fmt.Sprintf(`etcd --data-dir=etcd --listen-client-urls=http://%[1]s
		--advertise-client-urls=http://%[1]s --listen-peer-urls=http://%s`, store, peer))
	f.keepRunning(fmt.Sprintf(`kube-apiserver --etcd-servers=http://%s --secure-port=%s
		--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
		--cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC
		--service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key
		--service-account-issuer=https://%s --service-cluster-ip-range=10.0.0.0/24
		--disable-admission-plugins=ServiceAccount`, store, port, api))
	f.until("the API server", func() bool {
		return f.launch("sh", "-c", "sleep 0.5; kubectl get --raw /readyz").Wait() == nil
	})
	f.keepRunning(`kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false
		--kube-api-qps=500 --kube-api-burst=500 --controllers=job,garbagecollector`)
}

// pendingPod waits for the Job controller to make a pod, and returns its name.
func (f *folder) pendingPod() (name string) {
	f.t.Helper()
	f.until("a new pod", func() bool {
		name = f.shell(0, "sleep 0.2; kubectl get pods -l job-name -o name --field-selector status.phase=Pending")
		return name != ""
	})
	return strings.TrimSpace(name)
}

// endPod reports what a kubelet would, with the pod's conditions in JSON.
func (f *folder) endPod(name string, code int, conditions string) {
	f.t.Helper()
	phase := "Failed"
	if code == exitDone {
		phase = "Succeeded"
	}
	const status = `{"status": {"phase": %q, "conditions": [%s], "containerStatuses": [
		{"name": "infercard", "state": {"terminated": {"exitCode": %d}}}]}}`
	patch := fmt.Sprintf(status, phase, conditions, code)
	f.wait(f.launch("kubectl", "patch", name, "--subresource=status", "--type=merge", "-p", patch), 0)
}

func TestKubernetesTakesTheManifestsAndEndsTheJobAsThePageSays(t *testing.T) {
	f := newFolder(t)
	f.startControlPlane()
	if err := os.Symlink(filepath.Join(testenv.Root(), "deploy"), filepath.Join(f.dir, "deploy")); err != nil {
		t.Fatal(err)
	}
	f.shell(0, `kubectl create namespace gate
		kubectl label namespace gate pod-security.kubernetes.io/{enforce,warn}=restricted`)
	const validate = "kubectl create --dry-run=server --validate=strict --warnings-as-errors -f "
	f.shell(0, validate+"deploy/kubernetes")
	refusals := map[string]string{"backoffLimit/backofLimit": "unknown field", "ALL/KILL": "restricted"}
	for mistake, refusal := range refusals {
		contains(t, f.shell(1, "sed s/"+mistake+"/ deploy/kubernetes/job.yaml | "+validate+"- 2>&1"), refusal)
	}

	blocks := blocksIn(manualPage(t, "cluster.md"), "sh")
	f.shell(0, "API_KEY=key\n"+blocks[1])
	eachRelease := blocks[2]

	release := f.launch("sh", "-ec", eachRelease)
	evicted := f.pendingPod()
	// The script's JOB_UID is read from this label.
	uids := f.shell(0, `kubectl get job/infercard -o jsonpath='{.metadata.uid} '
		kubectl get `+evicted+` -o jsonpath='{.metadata.labels.batch\.kubernetes\.io/controller-uid}'`)
	if ofJob, ofPod, _ := strings.Cut(uids, " "); ofJob != ofPod {
		t.Errorf("the Job's uid is %q, and its pod has %q", ofJob, ofPod)
	}
	f.endPod(evicted, exitInterrupted, `{"type": "DisruptionTarget", "status": "True"}`)
	f.endPod(f.pendingPod(), exitDone, "")
	f.wait(release, 0)
	if failed := f.shell(0, "kubectl get job/infercard -o jsonpath='{.status.failed}'"); failed != "" {
		t.Errorf("an eviction used up %s of the Job's tries", failed)
	}

	release = f.launch("sh", "-ec", strings.Replace(eachRelease, "--timeout=30s", "--timeout=1s", 1))
	f.endPod(f.pendingPod(), exitWorse, "")
	f.wait(release, 1)
	contains(t, f.shell(0, "kubectl get job/infercard -o json"), "PodFailurePolicy", "exit code 3")
	if pods := strings.Fields(f.shell(0, "kubectl get pods -o name")); len(pods) != 1 {
		t.Errorf("want only the pod that failed the gate, got %v", pods)
	}
}
