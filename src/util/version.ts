declare const DIGLINE_VERSION: string | undefined;

/** The package's version, which the bundler fills in. */
export const VERSION: string = typeof DIGLINE_VERSION === "string" ? DIGLINE_VERSION : "0.0.0";
