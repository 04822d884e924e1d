/** A fact's value, and whether the gateway has stopped it from passing guards. */
export async function standing(site, fact) {
  const { value, unheard } = await site.fact(fact);
  return { value, unheard };
}
