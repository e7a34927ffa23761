C     SPECTROSCOPY: ABSORPTION BY MANY LINES THROUGH THE LAYERS OF AN ATMOSPHERE.
      PROGRAM LINES
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NF=6000, NL=1500, NZ=30)
      DIMENSION TAU(NZ,NF), RAD(NF)
      COMMON /CAT/ CENT(NL), STR(NL), WID(NL)
      DO 10 L = 1, NL
         CENT(L) = 0.4D0*L + 0.01D0*MOD(L*7, 13)
         STR(L) = 1D-3*(1 + MOD(L, 17))
         WID(L) = 0.05D0 + 0.002D0*MOD(L, 11)
   10 CONTINUE
      DO 30 K = 1, NF
         DO 20 J = 1, NZ
            TAU(J,K) = ABSORB(0.1D0*K, 1 - 0.03D0*J)
   20    CONTINUE
   30 CONTINUE
      DO 50 K = 1, NF
         RAD(K) = 1
         DO 40 J = 1, NZ
            T = EXP(-TAU(J,K))
            RAD(K) = RAD(K)*T + (1 - T)*(1 - 0.01D0*J)
   40    CONTINUE
   50 CONTINUE
      WRITE (6,*) RAD(10), RAD(3333)
      END
      FUNCTION ABSORB(F, P)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (NL=1500)
      COMMON /CAT/ CENT(NL), STR(NL), WID(NL)
      ABSORB = 0
      DO 10 L = 1, NL
         D = F - CENT(L)
         IF (ABS(D) .GT. 150) GO TO 10
         G = WID(L)*P
         ABSORB = ABSORB + STR(L)*G/(D*D + G*G)
   10 CONTINUE
      END
