import type { SwaggerOptions } from '@fastify/swagger';
import { FORMS, type Form } from './receive.ts';

declare module 'fastify' {
  interface FastifySchema {
    /** The files that the route takes. They are read only once it has a place in the queue, so they are no `body`. */
    form?: Form;
  }
}

function formSchema(form: Form) {
  const binary = { type: 'string', format: 'binary' };
  const fields = Object.entries(FORMS[form]).map(([name, description]) => [
    name,
    { ...(form === 'many' || name === 'beside' ? { type: 'array', items: binary } : binary), description },
  ]);
  return {
    consumes: ['multipart/form-data'],
    body: { type: 'object', required: ['file'], properties: Object.fromEntries(fields) },
  };
}

/** How the OpenAPI document is made from the routes' schemas. */
export const openApiOptions = (version: string): SwaggerOptions => ({
  openapi: {
    openapi: '3.1.0',
    info: { title: 'shapeprint', version },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    security: [{ token: [] }],
  },
  transform: ({ schema: { form, ...schema }, url }) => ({ url, schema: { ...schema, ...(form && formSchema(form)) } }),
});
