// Prices European call options by Black and Scholes's formula. Each input is between 0 and 1.
#define RATE 0.02f
#define VOLATILITY 0.3f

// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
float below(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f
        + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

kernel void options(global const float *prices, global const float *strikes,
                    global const float *terms, global float *calls)
{
    int i = get_global_id(0);
    float price = 5.0f + 25.0f * prices[i], strike = 1.0f + 99.0f * strikes[i];
    float years = 0.25f + 9.75f * terms[i];
    float spread = VOLATILITY * sqrt(years);
    float d = (log(price / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread;
    calls[i] = price * below(d) - strike * exp(-RATE * years) * below(d - spread);
}
