-- Every operator and function, and numbers that are hard to read.
return {
  "agent.x * agent.y + target.x - target.y / agent.z",
  "agent.x % target.y + agent.id % -3 + floor(agent.y * 7.3)",
  "abs(agent.x) ^ 1.7 + agent.y ^ 3 + target.y ^ 2 + sqrt(abs(target.x)) - 2 ^ -agent.z",
  "min(agent.x, target.x, 0.1) * max(agent.y, -target.y) + clamp(agent.z, -1, 1)",
  "distance(agent, target) * share(agent.id, #agent.name)",
  "agent.x <= target.x and not (agent.name == 'Tam') and agent.missing or agent.id / 7",
  "agent.id * 4611686018427387904 * 4 + 0x7fffffffffffffffff",
  "agent.x * 0.1234567890123456789 + 1.00000000000000011102230246251565405 + 9007199254740993 % 4",
  "8.41e21 / 5e22 + 1e23 * 2.2250738585072014e-300 * 1e277",
}
