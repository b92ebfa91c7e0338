/** The reports take a style sheet as text. The page imports one for its effect. */
declare module '*.css' {
  const text: string;
  export default text;
}
