/** A fact's value, and whether the gateway has stopped it from passing guards. */
export async function factStatus(home, fact) {
  const { value, unheard } = await home.fact(fact);
  return { value, unheard };
}
