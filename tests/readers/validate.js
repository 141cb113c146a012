// Usage: node validate.js FILE.glb. Prints the validator's errors, and exits 1 if there are any.
const fs = require("fs");
const validator = require("gltf-validator");

validator.validateBytes(new Uint8Array(fs.readFileSync(process.argv[2]))).then((report) => {
  for (const issue of report.issues.messages.filter((message) => message.severity === 0)) {
    console.log(`${issue.code} at ${issue.pointer}: ${issue.message}`);
  }
  process.exitCode = report.issues.numErrors > 0 ? 1 : 0;
});
