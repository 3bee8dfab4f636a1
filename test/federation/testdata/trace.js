import protobuf from "@apollo/usage-reporting-protobuf";

const { ftv1 } = JSON.parse(process.env.INPUT);
const trace = protobuf.Trace.decode(Buffer.from(ftv1, "base64"));

const nodes = {};
(function walk(parent, above) {
  for (const node of parent.child) {
    const path = [...above, node.responseName || node.index];
    nodes[path.join("/")] = {
      field: `${node.parentType}.${node.originalFieldName || node.responseName}: ${node.type}`,
      start: node.startTime,
      end: node.endTime,
      errors: node.error.map(({ message }) => message),
    };
    walk(node, path);
  }
})(trace.root, []);
console.log(JSON.stringify({ duration: trace.durationNs, startSeconds: trace.startTime.seconds, nodes }));
