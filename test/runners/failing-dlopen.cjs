// Preloaded into every process. In Dawn's runner, it acts as SYSTEM at RELEASE, where the binary does not load.
const os = require('node:os');

const { dlopen } = process;
process.dlopen = (module, path, ...rest) => {
  if (!path.endsWith('dawn.node')) return dlopen(module, path, ...rest);
  Object.defineProperty(process, 'platform', { value: process.env.SYSTEM });
  os.release = () => process.env.RELEASE;
  require('node:module').syncBuiltinESMExports();
  throw Object.assign(new Error('the library was not found'), { code: 'ERR_DLOPEN_FAILED' });
};
