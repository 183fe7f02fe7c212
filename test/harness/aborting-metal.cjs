// Preloaded into the Metal runner: aborts at the call that ABORT_AT names, with a long backtrace, as Metal does.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { spawn } = childProcess;
const { writeSync } = fs;
const { ABORT_AT, NODE_OPTIONS } = process.env;

// The stand-in's executor inherits neither variable.
childProcess.spawn = (file, args, options) =>
  spawn(file, args, { ...options, env: { ...(options?.env ?? process.env), ABORT_AT, NODE_OPTIONS } });

fs.writeSync = (descriptor, text, ...rest) => {
  const written = writeSync(descriptor, text, ...rest);
  if (String(text).startsWith('metal: ') && text.includes(ABORT_AT)) {
    writeSync(descriptor, `failed assertion\n${'3   Metal   0x00000001a2b3c4d5 MTLReportFailure + 120\n'.repeat(150)}`);
    process.kill(process.pid, 'SIGABRT');
  }
  return written;
};
require('node:module').syncBuiltinESMExports();
