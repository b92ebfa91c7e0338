export const EXIT_NO_MATCH = 1;
export const EXIT_ERROR = 2;
