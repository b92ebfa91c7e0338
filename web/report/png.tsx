export const Png = ({ png, alt }: { png: Uint8Array; alt: string }) => (
  <img src={`data:image/png;base64,${Buffer.from(png).toString('base64')}`} alt={alt} />
);
