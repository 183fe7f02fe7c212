/** The release whose source these rules were read from, together with the SPIRV-Cross that it is built with. */
export const MOLTENVK = 'MoltenVK 1.4.3';
