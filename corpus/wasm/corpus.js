// The `corpus` command's check, record and verify, in the module that .ci/platforms builds.
const fs = require("fs");
const web = require("../../target/web/corpus_wasm.js");

const [command, ...rest] = process.argv.slice(2);
if (command === "check") console.log(web.check_corpus());
else if (command === "record") fs.writeFileSync(rest[1], web.record(Number(rest[0])));
else if (command === "verify") rest.forEach(file => console.log(`${file}: ${web.verify(fs.readFileSync(file))}`));
else throw new Error("usage: corpus.js check | record SEED FILE | verify FILE...");
