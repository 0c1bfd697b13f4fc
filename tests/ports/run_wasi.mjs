// Runs a WASI program under node, with the host's files and environment.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
// A failed test cannot jump back to cmocka, which is to print the failure and abort instead.
const env = { ...process.env, PWD: process.cwd(), CMOCKA_TEST_ABORT: "1" };
const wasi = new WASI({ version: "preview1", args, env, preopens: { "/": "/" } });

// tests/support/posix.c leaves a skipped test with these.
const skipped = Symbol("skipped");
const tests = {
  call_and_catch(test, state) {
    try {
      instance.exports.__indirect_function_table.get(test)(state);
    } catch (thrown) {
      if (thrown !== skipped) throw thrown;
    }
  },
  throw_to_catcher() {
    throw skipped;
  },
};

const imports = { wasi_snapshot_preview1: wasi.wasiImport, tests };
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), imports);
process.exit(wasi.start(instance));
